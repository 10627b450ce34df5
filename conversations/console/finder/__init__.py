"""What the Finder page knows: the likeliest questions, the warnings, and the forms of the owner's questions."""
