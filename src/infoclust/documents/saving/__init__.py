"""A result as one file of JSON and arrays: `file` is the container, `values` the JSON inside it."""
