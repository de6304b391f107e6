"""How Packed reads documents, counts their tokens, and cuts them into rows."""
