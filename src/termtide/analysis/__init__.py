"""All that is found in a term table. Computing ends here: later parts only draw and store."""
