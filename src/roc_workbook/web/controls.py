"""The controls that depend on the data. They are drawn from the request, and from what was read with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from htmltools import Tag, tags

from roc_workbook.common.text import shortened
from roc_workbook.jobs import Look, Preview
from roc_workbook.options import WITHOUT_LABELS, ReadOptions
from roc_workbook.web import parts
from roc_workbook.web.form import Form

FURTHER_COLUMNS = ("group_column", "weight_column", "cluster_column")
# Each of these sets its option to its value. No option that names a file is among them.
_PLAIN = ("label_column", "positive", "claimed_auc", *FURTHER_COLUMNS)
NAMES = (*_PLAIN, "score_column", "model", "direction", "where")


@dataclass(frozen=True)
class Controls:
    form: Form
    preview: Preview
    # None while there is a question or a refusal.
    look: Look | None

    def changed(self, name: str, value: Any) -> Form:
        """The form after one of the NAMES has been used."""
        first, *others = self._score_columns or [""]
        if name == "model":
            others = [other for other in others if other != value["value"]]
            return self.form.with_control(
                "score_column", [first, *others, *[value["value"]] * value["checked"]]
            )
        text = str(value).strip()
        if name == "score_column":
            # A further model that becomes the first changes places with it.
            return self.form.with_control(name, [text, *(first if each == text else each for each in others)])
        if name == "direction":
            # The control is the first model's, and the others keep their own.
            return self.form.with_control(name, [text, *self._directions[1:]])
        if name == "where":
            return self.form.with_control(name, [each.strip() for each in text.split(";") if each.strip()])
        return self.form.with_control(name, text)

    @property
    def boxes(self) -> dict[str, str]:
        """The texts of the boxes. Unlike the menus, those are not drawn anew, since someone may be typing."""
        request = self.form.request
        return {"where": "; ".join(request.get("where", ())), "claimed_auc": request.get("claimed_auc", "")}

    @property
    def _score_columns(self) -> list[str]:
        if self.look and "one_vs_rest" not in self.form.request:
            return [self._heading(predictor["score_column"]) for predictor in self.look.predictors]
        return ReadOptions(score_column=self.form.request.get("score_column")).score_columns

    @property
    def _directions(self) -> list[str]:
        if self.look and "one_vs_rest" not in self.form.request:
            return ["lower" if each["lower_is_positive"] else "higher" for each in self.look.predictors]
        request = self.form.request
        given = request.get("direction", "lower" if "lower_is_positive" in request else "higher")
        return [given] if isinstance(given, str) else list(given)

    def _heading(self, name: str) -> str:
        """The results cut a long heading short."""
        return next((heading for heading in self.preview.names if shortened(heading) == name), name)

    def _column_select(self, name: str, selected: str, none: str = "") -> Tag:
        names = {name: name for name in self.preview.names}
        return parts.select(
            name, {"": none or parts.CHOOSE} | names if none or selected not in names else names, selected
        )

    def main(self) -> Iterator[Tag]:
        yield tags.div(list(self._menus()), class_="pairs")
        for place, answer in self.form.answers.items():
            yield parts.button("undo", f"Undo: {shortened(answer.label, 70)}", place, "light btn-sm")

    def _menus(self) -> Iterator[Tag]:
        request, look, names = self.form.request, self.look, list(self.preview.names)
        label = self._heading(look.columns.get("label", "")) if look else request.get("label_column", "")
        # Some answers say that a table has no labels, or a score column for each class.
        has_one_class = "one_vs_rest" not in request
        if names and request.keys().isdisjoint(WITHOUT_LABELS):
            yield self._column_select("label_column", label)
        if names and has_one_class and request.get("layout") != "classes":
            yield self._column_select("score_column", next(iter(self._score_columns), ""))
        positive = look.values["positive_name"] if look else str(request.get("positive", ""))
        if "example" not in request and has_one_class and (label in names or (positive and not names)):
            classes = (
                self.preview.values[names.index(label)]
                if names
                else [look.values["negative_name"]]
                if look
                else []
            )
            choices = {positive: positive or parts.CHOOSE} | {name: name for name in classes}
            yield parts.select("positive", choices, positive)
        yield parts.select("direction", {"higher": "higher", "lower": "lower"}, self._directions[0])

    def further(self) -> Iterator[Tag]:
        request, names = self.form.request, self.preview.names
        if not names:
            yield tags.p("Rows, groups, weights, clusters and more models need a table.", class_="hint")
            return
        menus = [self._column_select(name, request.get(name, ""), "None") for name in FURTHER_COLUMNS]
        yield tags.div(menus, class_="pairs")
        first, *others = self._score_columns or [""]
        in_use = (first, *(self.look.columns.values() if self.look else ()))
        boxes = [
            parts.check_box("model", name, id=f"model-{place}", value=name, checked=name in others)
            for place, name in enumerate(names)
            if name not in in_use
        ]
        if first and boxes and "one_vs_rest" not in request:
            yield tags.fieldset(tags.legend("More models"), boxes)
