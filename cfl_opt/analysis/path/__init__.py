"""The optimum at every λ, as an exact piecewise linear function."""

from .outcome import LambdaPath
from .tracing import lambda_path

__all__ = ["LambdaPath", "lambda_path"]
