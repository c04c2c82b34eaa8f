"""The one gate between facts and output: detail levels, sanitising and redaction."""
