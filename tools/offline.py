"""Take out the scripts for notebook widgets, which Quarto fetches from the network for any page with a table."""

import re
from pathlib import Path

WIDGETS = re.compile(
    r"<script[^>]* src=\"https:[^>]*(jquery|require)[^>]*></script>|<script[^>]*>define\('jquery'.*?</script>"
)

for page in Path("_site").rglob("*.html"):
    page.write_text(WIDGETS.sub("", page.read_text(encoding="utf-8")), encoding="utf-8")
