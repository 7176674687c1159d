"""Our counterparts of the two papers' tables, beside the papers' own figures."""
