import json,os
P=json.loads(os.environ.get("P","{}"))
