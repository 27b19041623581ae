"""What `Classifier.filters` gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import index
from typing import TYPE_CHECKING, Any

from textcnn.charts.filters.source import Source
from textcnn.display import Displayable

if TYPE_CHECKING:
    import pandas as pd

    from textcnn.classifier import Classifier

_COLUMNS = ("width", "label", "importance", "firing_rate", "ngrams")


@dataclass(frozen=True)
class Filter(Displayable):
    number: int
    width: int
    label: str  # the class to which it has its largest output weight
    importance: float  # how much its share of that class's logit varies from text to text
    firing_rate: float
    ngrams: list[str]  # the strongest first
    source: Source = field(repr=False, compare=False)


class Filters(Sequence[Filter], Displayable):
    """By number. `ranking` has the numbers, the most important first."""

    def __init__(self, classifier: "Classifier") -> None:
        self.source = Source(classifier)
        self.ranking: list[int] = self.source.survey.ranking.tolist()

    def __len__(self) -> int:
        return len(self.ranking)

    def __getitem__(self, which: Any) -> Any:
        if isinstance(which, slice):
            return [self[each] for each in range(len(self))[which]]
        number, survey = range(len(self))[index(which)], self.source.survey
        model = survey.model
        return Filter(
            number,
            int(model.filter_widths[number]),
            model.classes[model.filter_classes[number]],
            float(survey.importance[number]),
            float(survey.firing_rate[number]),
            [" ".join(ngram.words) for ngram in survey.ngrams[number]],
            self.source,
        )

    def __repr__(self) -> str:
        return f"Filters({len(self)}, the most important: {self.ranking[:5]})"

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [[getattr(each, name) for name in _COLUMNS] for each in self]
        return pd.DataFrame(rows, columns=_COLUMNS).rename_axis("filter")
