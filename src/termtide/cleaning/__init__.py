"""From the raw text of a field to the words that its author wrote."""
