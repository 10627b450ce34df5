import pytest

from conversations.catalog.wording import default_wording, question_about


@pytest.mark.parametrize(
    ("facet", "value", "question"),
    [
        ("price", "7.5 to 1,500", "Are you looking to spend £7.50 to £1,500?"),
        ("speeds", "21", "Would 21 speeds suit you?"),
        ("speeds", "1 Speed", "Would 1 Speed suit you?"),
        ("logo", "No", "Would you like it without logo?"),
        ("organic", "organic", "Does “organic” sound like what you want?"),
    ],
)
def test_default_questions_read_naturally(facet, value, question):
    assert question_about(facet, default_wording(facet).question, value, "£") == question
