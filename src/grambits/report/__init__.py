"""Show results as text, tables, pictures and HTML pages."""
