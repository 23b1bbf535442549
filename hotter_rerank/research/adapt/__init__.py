"""Continue an encoder's masked-language-model training on a corpus (HOTTER, section 5.2)."""

from hotter_rerank.research.adapt.run import adapt_encoder
from hotter_rerank.research.adapt.settings import Adaptation, Outcome

__all__ = ["Adaptation", "Outcome", "adapt_encoder"]
