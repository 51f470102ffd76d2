"""Prints, for pip, what the test home's integrations need. With no network, it cannot fetch that itself."""

import json
import re
from importlib.resources import files

PACKAGE = files("homeassistant")
WANTED = (
    "assist_pipeline config conversation demo hassio history network onboarding person scene script wyoming"
)


def gather(integration, manifests):
    if integration not in manifests:
        manifest = json.loads((PACKAGE / "components" / integration / "manifest.json").read_text())
        manifests[integration] = manifest
        for dependency in manifest.get("dependencies", ()):
            gather(dependency, manifests)


found = {}
demo_platforms = re.findall(r"Platform\.([A-Z_]+)", (PACKAGE / "components/demo/__init__.py").read_text())
for name in [*WANTED.split(), *demo_platforms]:
    gather(name.lower(), found)
print("--constraint", PACKAGE / "package_constraints.txt")
print(*{need for manifest in found.values() for need in manifest.get("requirements", ())}, sep="\n")
