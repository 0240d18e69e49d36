"""The `nlpca` command."""

import sys

# nbformat never checks an IRI, yet jsonschema would spend seconds building this optional parser of them.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
