"""The local app: the whole job in a browser. What it writes is an ordinary output folder."""
