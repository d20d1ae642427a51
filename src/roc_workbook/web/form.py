"""What the first tab's controls say. The request is made of this, and of nothing else."""

from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from roc_workbook.jobs import Choice, Request, answered
from roc_workbook.options import FILE_OPTIONS, WITHOUT_LABELS

# An answer that sets only these says what the table is. Any other is about the values in use, such as where
# they end, and is asked for again once other values are in use.
_LASTING = {*FILE_OPTIONS, *WITHOUT_LABELS, "label_column", "score_column", "positive", "one_vs_rest"}
_LASTING |= {"count_column", "weight_column", "cluster_column", "group_column"}
_ABOUT_SCORES = ("direction", "lower_is_positive", "claimed_auc")
# What else no longer holds when a control changes.
_OUTDATES = {"score_column": _ABOUT_SCORES, "label_column": ("positive", *_ABOUT_SCORES)}


@dataclass(frozen=True)
class Form:
    # The file, the two lists or the lesson.
    source: Request
    # What was said about that data, in its order: answers, and uses of a control, which have no label.
    steps: tuple[Choice, ...] = ()
    # The options that hold for any data, such as the language.
    settings: Request = field(default_factory=dict)

    @property
    def request(self) -> Request:
        return {**reduce(answered, self.steps, self.source), **self.settings}

    @property
    def answers(self) -> dict[int, Choice]:
        """By their place among the steps, those that no control has overruled."""
        request = self.request
        return {
            place: step
            for place, step in enumerate(self.steps)
            if step.label and any(request.get(name) == value for name, value in step.options.items())
        }

    @property
    def has_new_scores(self) -> bool:
        """Whether the last change was one of the data, or of its score column."""
        return not self.steps or "score_column" in self.steps[-1].options

    def with_source(self, source: Request) -> "Form":
        return Form(source, (), self.settings)

    def with_answer(self, choice: Choice) -> "Form":
        if "labels" in choice.options:
            return self.with_source(answered(self.source, choice))
        return replace(self, steps=(*self.steps, choice))

    def back_to(self, place: int) -> "Form":
        """Takes back a step, and all that came after it."""
        return replace(self, steps=self.steps[:place])

    def with_control(self, name: str, value: Any) -> "Form":
        """An empty value takes its option back."""
        outdated = {name, *_OUTDATES.get(name, ())}

        def still_holds(step: Choice) -> bool:
            if step.label and name in _ABOUT_SCORES:
                return True
            return outdated.isdisjoint(step.options) and (not step.label or step.options.keys() <= _LASTING)

        options = {name: value or None} | ({"lower_is_positive": None} if name == "direction" else {})
        return replace(self, steps=(*filter(still_holds, self.steps), Choice("", options)))
