"""The methods of `solve`. Each proposes covers and bounds to a `Run`, which checks them."""
