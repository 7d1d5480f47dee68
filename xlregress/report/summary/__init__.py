"""One page for a reader: the findings, the equation, the coefficients, the checks, odd rows, charts and notes."""
