"""Questions made from descriptions: proposing topics, and labelling every item with them."""
