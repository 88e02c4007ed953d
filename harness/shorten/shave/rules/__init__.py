"""Tips that need code. Every module here is read, and each `@tip` in it joins the table."""
