"""A tea shop whose knowledge lies in prose. Each description has three of its flavour's four words."""

import itertools
from typing import NamedTuple

FLAVOURS = {
    "smoky": ("smoky", "campfire", "ash", "leather"),
    "floral": ("floral", "jasmine", "rose", "lilac"),
    "fruity": ("fruity", "peach", "mango", "berries"),
    "spicy": ("spicy", "ginger", "clove", "pepper"),
}
ADVICE = "Pour boiling water over one spoonful, wait until the leaves have opened, and drink it hot or iced."


class Tea(NamedTuple):
    id: str
    flavour: str
    description: str


TEAS = [
    Tea(f"t{number}", flavour, f"It tastes of {', '.join(words)}. {ADVICE}")
    for number, (flavour, words, _) in enumerate(
        (flavour, words, copy)
        for flavour, all_words in FLAVOURS.items()
        for words, copy in itertools.product(itertools.combinations(all_words, 3), range(7))
    )
]
ITEMS = "id,title,pack,description\n" + "".join(
    f'{tea.id},Tea {tea.id},{("Tin", "Bag")[number % 2]},"{tea.description}"\n' for number, tea in enumerate(TEAS)
)
