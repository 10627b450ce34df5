from typing import Any

from django import forms
from django.db.models import Q
from django.utils.translation import gettext, gettext_lazy

from conversations.catalog.models import Profile, QuestionStyle, Reaction
from conversations.common.errors import RefusedError
from conversations.dialogue.dialogue import LONGEST_LIST
from conversations.dialogue.replies import Answer
from conversations.dialogue.requests import LONGEST_TEXT
from conversations.dialogue.starting import MOST_FAVOURITES, MOST_WANTED
from conversations.serving.served import ServedModel
from engine.conversation import Style
from engine.registry import strategy_named

LARGEST_ID = 2**63 - 1


class IdsField(forms.Field):
    widget = forms.MultipleHiddenInput
    one = forms.IntegerField(min_value=0, max_value=LARGEST_ID)

    def __init__(self, most: int) -> None:
        super().__init__(required=False)
        self.most = most

    def to_python(self, value: Any) -> list[int]:
        ids = list(dict.fromkeys(self.one.clean(text) for text in value or ()))
        if len(ids) > self.most:
            raise forms.ValidationError(gettext("Pick %d at most.") % self.most)
        return ids


class ActionForm(forms.Form):
    """Filled in by buttons, so a fault in it is no slip that the visitor could mend."""

    def checked(self) -> dict[str, Any]:
        if not self.is_valid():
            name, [cause, *_] = next(iter(self.errors.items()))
            raise RefusedError(f"The form's {name} won't do: {cause}")
        return self.cleaned_data


class AnswerForm(ActionForm):
    turn = forms.IntegerField()
    answer = forms.ChoiceField(choices=Answer.choices, required=False)
    chosen = IdsField(MOST_WANTED)
    limit = forms.FloatField(min_value=-1e15, max_value=1e15, required=False)  # typed in place of an option


class ReactionForm(ActionForm):
    item = forms.IntegerField(min_value=0, max_value=LARGEST_ID)
    reaction = forms.ChoiceField(choices=Reaction, required=False)


class RequestField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(required=False, max_length=LONGEST_TEXT)


class WishForm(ActionForm):
    text = RequestField()
    like = forms.IntegerField(min_value=0, max_value=LARGEST_ID, required=False)


class ComparisonForm(ActionForm):
    item = IdsField(LONGEST_LIST)


class LengthForm(ActionForm):
    length = forms.IntegerField(min_value=1)


class WishChangeForm(ActionForm):
    change = forms.ChoiceField(choices=[(name, name) for name in ("must", "prefer", "remove")])


class StartForm(forms.Form):
    wanted = IdsField(MOST_WANTED)
    favourites = IdsField(MOST_FAVOURITES)
    text = RequestField()
    item_search = forms.CharField(required=False, max_length=100)
    style = forms.ChoiceField(label=gettext_lazy("Kind of questions"), choices=QuestionStyle, required=False)
    strategy = forms.ChoiceField(required=False)
    converse_as = forms.CharField(
        label=gettext_lazy("Converse as"), required=False, max_length=200, widget=forms.TextInput({"list": "personas"})
    )

    def __init__(self, data: Any, served: ServedModel, analyst: bool = False, admin: bool = False) -> None:
        super().__init__(data, initial={"style": served.catalog.question_style, "strategy": served.catalog.strategy})
        self._served, self._admin, self._analyst = served, admin, analyst
        if analyst:
            self.fields["strategy"].choices = [(name, name) for name in served.version.strategies]  # type: ignore[attr-defined]
        else:
            del self.fields["strategy"]
        if Style.CHOICE not in strategy_named(served.catalog.strategy).styles:
            del self.fields["style"]
        if analyst or served.catalog.simulated:
            self.fields["converse_as"].help_text = (
                gettext("A profile's user id or pseudonym. Their ratings are used, and never changed.")
                if admin or served.catalog.simulated
                else gettext("A profile's pseudonym. Their ratings are used, and never changed.")
            )
        else:
            del self.fields["converse_as"]

    def clean_text(self) -> str:
        """An example's button stands in for the box."""
        return str(self.cleaned_data["text"] or RequestField().clean(self.data.get("example")))

    def clean_favourites(self) -> list[int]:
        return self._served.on_offer(self.cleaned_data["favourites"])

    def clean_wanted(self) -> list[int]:
        return [pk for pk in self.cleaned_data["wanted"] if self._served.may_be_named(pk)]

    def clean_converse_as(self) -> Profile | None:
        name, catalog = self.cleaned_data["converse_as"], self._served.catalog
        if not name:
            return None
        # Real people who visit the sample have profiles in it too, and those stay personal.
        allowed = Q(external_id=name, simulated=True)
        if self._analyst:
            allowed |= Q(pseudonym=name)
        if self._admin:
            allowed |= Q(external_id=name)
        if profile := Profile.objects.current(catalog).filter(allowed).first():
            return profile
        raise forms.ValidationError(gettext("There is no such profile in %s.") % catalog)
