"""The editor of one of the owner's questions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict

from conversations.catalog import limits, quantities, shaping
from conversations.catalog.models import IS_WEB, OwnAnswer, OwnQuestion
from conversations.catalog.shaping import BOUNDS, FEWEST_ANSWERS, MOST_ANSWERS
from conversations.catalog.text import fingerprint, name_key
from conversations.console.finder.fits import Fit, fit_of
from conversations.dialogue import own_answers
from conversations.serving.served import ServedModel

VALUES_OF_A_FACET, VALUES_OFFERED, NUMBERS_OFFERED = 150, 1000, 30
PREFIX = "answers"


class Number(NamedTuple):
    facet: str
    heading: str
    unit: str


class Menu:
    """What an answer can be made to mean. Each thing is keyed by its name, so a form outlasts an import."""

    def __init__(self, served: ServedModel, stored: Sequence[OwnAnswer]) -> None:
        """What the `stored` answers name stays on it, even if it is rare or gone."""
        self.served = served
        self.by_facet: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self.values: dict[str, list[str]] = {}
        for label in own_answers.values_of(served).values():
            if len(self.values) < VALUES_OFFERED and len(self.by_facet[label.facet]) < VALUES_OF_A_FACET:
                self.by_facet[label.facet].append((self.value_key(label.facet, label.value), label.value))
                self.values[self.value_key(label.facet, label.value)] = [label.facet, label.value]
        self.is_cut = len(self.values) < len(own_answers.values_of(served))
        self.numbers: dict[str, Number] = {}
        for name, facet in list(own_answers.numbers_of(served).items())[:NUMBERS_OFFERED]:
            unit = {quantities.CURRENCY: facet.currency, quantities.YEAR: ""}.get(facet.unit, facet.unit)
            self.numbers[self.number_key(name)] = Number(name, facet.noun(of_span=name != facet.name), unit)
        for answer in stored:
            for pair in answer.attributes:
                self.values.setdefault(self.value_key(*pair), pair)
            for name in (limit["facet"] for limit in answer.limits):
                self.numbers.setdefault(self.number_key(name), Number(name, name, ""))

    @cached_property
    def groups(self) -> list[tuple[str, list[tuple[str, str]]]]:
        """For a drop-down list."""
        groups = sorted(self.by_facet.items())
        return [(facet, sorted(values, key=lambda option: option[1].casefold())) for facet, values in groups]

    @staticmethod
    def value_key(facet: str, value: str) -> str:
        return str(fingerprint(" ".join(own_answers.value_key(facet, value))))

    @staticmethod
    def number_key(facet: str) -> str:
        return str(fingerprint(name_key(facet)))

    def initial(self, answer: OwnAnswer) -> dict[str, Any]:
        ends = {
            f"{end}{self.number_key(limit['facet'])}": f"{limit[end]:.15g}"
            for limit in answer.limits
            for end in BOUNDS
            if limit.get(end) is not None
        }
        values = [self.value_key(*pair) for pair in answer.attributes]
        return {"label": answer.label, "picture": answer.picture, "words": answer.words, "attributes": values} | ends


class QuestionForm(forms.ModelForm[OwnQuestion]):
    class Meta:
        model = OwnQuestion
        fields = ["text", "help", "placement", "single"]
        widgets = {"text": forms.TextInput({"placeholder": "What will you use it for?"})}
        help_texts = {
            "help": "Optional. It is shown under the question.",
            "placement": "“When it helps” skips it if the visitor has said as much already. "
            "“Always” asks it at some point before the list.",
        }

    def clean_text(self) -> str:
        text: str = self.cleaned_data["text"]
        if self.instance.catalog.own_questions.filter(text=text).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("You have this question already.")
        return text


class PictureField(forms.URLField):
    default_validators = [IS_WEB]

    def __init__(self, help_text: str = "") -> None:
        super().__init__(
            label="A picture’s address",
            help_text=help_text,
            max_length=limits.URL_LENGTH,
            required=False,
            assume_scheme="https",
        )


class ValuesField(forms.MultipleChoiceField):
    """Ticked boxes and a drop-down list share its name, and the list is usually left blank."""

    def to_python(self, value: Any) -> list[str]:
        return list(dict.fromkeys(filter(None, value or ())))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(initial, self.to_python(data))


class AnswerForm(forms.Form):
    label = forms.CharField(label="What visitors see", max_length=100)
    words = forms.CharField(
        label="Or say it in words",
        max_length=300,
        required=False,
        help_text="As a visitor might type it. Words that name no value are looked for in descriptions.",
    )
    picture = PictureField()

    def __init__(self, *args: Any, menu: Menu, saving: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.menu, self.fields["label"].required = menu, saving
        self.fields["attributes"] = ValuesField(
            choices=[(key, key) for key in menu.values],
            required=False,
            error_messages={"invalid_choice": "One of the values is no longer in the catalogue. Pick again."},
        )
        for key, number in menu.numbers.items():
            for end in BOUNDS:
                self.fields[end + key] = forms.FloatField(
                    required=False,
                    min_value=-shaping.LARGEST_NUMBER,
                    max_value=shaping.LARGEST_NUMBER,
                    widget=forms.NumberInput({"aria-label": f"{number.heading}: {end.replace('_', ' ')}"}),
                )

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        for key, number in self.menu.numbers.items():
            low, high = (given.get(end + key) for end in BOUNDS)
            if low is not None and high is not None and low > high:
                self.add_error(f"at_most{key}", f"For {number.heading}, “at most” is less than “at least”.")
        meant = self._meant(given)
        if len(meant["attributes"]) > shaping.MOST_VALUES or len(meant["limits"]) > shaping.MOST_LIMITS:
            most = f"{shaping.MOST_VALUES} values and {shaping.MOST_LIMITS} limits"
            raise forms.ValidationError(f"An answer can have {most} at most.")
        return given

    def answer_fields(self) -> dict[str, Any]:
        """Of an OwnAnswer, from as much of the form as is valid."""
        if self.is_bound:
            self.is_valid()
        return self._meant(self.cleaned_data if self.is_bound else self.initial)

    @cached_property
    def fit(self) -> Fit:
        return fit_of(OwnAnswer(**self.answer_fields()), self.menu.served)

    def picked(self) -> list[tuple[str, list[str]]]:
        keys = dict.fromkeys(self["attributes"].value() or ())
        return [(key, self.menu.values[key]) for key in keys if key in self.menu.values]

    def limit_rows(self) -> Iterator[tuple[Number, forms.BoundField, forms.BoundField]]:
        return ((number, self[f"at_least{key}"], self[f"at_most{key}"]) for key, number in self.menu.numbers.items())

    def has_limits(self) -> bool:
        return any(low.value() or high.value() for _, low, high in self.limit_rows())

    def _meant(self, given: Any) -> dict[str, Any]:
        ends = {
            number.facet: {end: float(given[end + key]) for end in BOUNDS if given.get(end + key) is not None}
            for key, number in self.menu.numbers.items()
        }
        return {name: given.get(name, "") for name in ("label", "picture", "words")} | {
            "attributes": [self.menu.values[key] for key in given.get("attributes", ())],
            "limits": [{"facet": facet} | limit for facet, limit in ends.items() if limit],
        }


class BaseAnswerFormSet(forms.BaseFormSet[AnswerForm]):
    def add_fields(self, form: AnswerForm, index: int | None) -> None:
        super().add_fields(form, index)
        form.fields["ORDER"].label, form.fields["DELETE"].label = "Place in the list", "Remove this answer"

    def clean(self) -> None:
        if self.form_kwargs["saving"] and not any(self.errors):
            kept = (form for form in self.forms if form.cleaned_data and not form.cleaned_data["DELETE"])
            labels = [form.cleaned_data["label"].casefold() for form in kept]
            if len(labels) < FEWEST_ANSWERS:
                raise forms.ValidationError(f"A question needs at least {FEWEST_ANSWERS} answers.")
            if len(set(labels)) < len(labels):
                raise forms.ValidationError("Two answers are worded the same.")


def answer_forms(data: QueryDict | None, question: OwnQuestion, served: ServedModel, saving: bool) -> Any:
    """While they are not being saved, answers may be unfinished. The button called `more` adds a blank one."""
    stored = list(question.answers.all()) if question.pk else []
    menu = Menu(served, stored)
    formset = forms.formset_factory(
        AnswerForm,
        BaseAnswerFormSet,
        extra=max(FEWEST_ANSWERS - len(stored), 0),
        can_order=True,
        can_delete=True,
        max_num=MOST_ANSWERS,
        absolute_max=MOST_ANSWERS,
        validate_max=True,
    )
    if data is not None and "more" in data:
        data = data.copy()
        data[f"{PREFIX}-TOTAL_FORMS"] = str(min(formset(data, prefix=PREFIX).total_form_count() + 1, MOST_ANSWERS))
    return formset(
        data,
        initial=list(map(menu.initial, stored)),
        prefix=PREFIX,
        form_kwargs={"menu": menu, "saving": saving},
        error_messages={"too_many_forms": f"A question can have {MOST_ANSWERS} answers at most."},
    )
