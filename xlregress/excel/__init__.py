"""The Python side of the Excel add-in, whose VBA is in addin/. docs/add-in-internals.md describes both."""
