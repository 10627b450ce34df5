"""Version 0.1.0 stored its default wording with each facet. Now only what an admin wrote is stored."""

from conversations.catalog.text import words_of

# By the words of a facet's name that chose them.
_DEFAULTS = {
    "price prices cost": ("Are you looking to spend {value}?", "How much would you like to spend?"),
    "genre genres": ("Are you in the mood for {value}?", "What are you in the mood for?"),
    "decade year": ("Would you like something from {value}?", "When should it be from?"),
    "mood moods": ("Do you want something {value}?", "How should it feel?"),
    "theme themes": ("Would you like a story about {value}?", "What should it be about?"),
    "director directors": ("How about something directed by {value}?", "Any of these directors?"),
    "author authors artist writer": ("How about something by {value}?", "Anything by one of these?"),
    "publisher": ("Would you like something published by {value}?", "Any of these publishers?"),
    "brand brands vendor manufacturer": ("Would you like something from {value}?", "Which brands do you like?"),
    "color colour colors colours": ("Would you like it in {value}?", "Which colours would you like?"),
    "size sizes": ("Do you need it in size {value}?", "Which sizes would do?"),
    "material materials": ("Should it be made of {value}?", "What should it be made of?"),
    "rating score stars": ("Should it be rated {value}?", "How should it be rated?"),
    "language": ("Would you like it in {value}?", "Which languages would do?"),
    "country": ("Would you like something from {value}?", "Where should it be from?"),
    "type category categories": ("Are you looking for {value}?", "What are you looking for?"),
    "tag tags keyword keywords": ("Does “{value}” sound like what you want?", "Which of these sound right?"),
}


def own_wording(facet: str, stored: str) -> str:
    """A question or a prompt as it was stored, or nothing if it is the default that the facet was given."""
    words = words_of(facet)
    name = " ".join(words) or facet
    defaults = [text for names, texts in _DEFAULTS.items() if set(words) & set(names.split()) for text in texts]
    defaults += [f"For {name}, would you like {{value}}?", f"What would you like for {name}?"]
    return "" if stored in (*defaults, f"Would {{value}} {name} suit you?", f"How many {name}?") else stored
