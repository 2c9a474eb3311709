"""The named models. `paper` has every default, so each other preset shows only where it differs."""

from disco_ner.settings import models
from disco_ner.settings.encoders import FeatureSettings, LSTMSettings, TransformerSettings
from disco_ner.settings.training import AdamSettings, LBFGSSettings, Schedule
from disco_ner.settings.whole import AnySettings, Settings

_IMPROVED = models.NeuralTwoStageSettings(
    limits=models.Limits(coverage=0.99),
    rules=models.RuleSettings(
        segment_threshold=0.05, predicted_segments=True, shared_parts=True, discontinuous_weight=3
    ),
    extractor=models.ExtractorSettings(screen=0.02),
    merger=models.MergerSettings(gap_features=True, neighbours=True),
)
_FEATURES, _FEW_EPOCHS = FeatureSettings(), Schedule(epochs=15, patience=3)

DEFAULT_PRESET = "fast"
PRESETS: dict[str, AnySettings] = {
    "fast": Settings(
        LSTMSettings(
            embedding_dim=100,
            dropout=0.6,
            subwords=True,
            word_dropout=0.1,
            state_dropout=0.4,
            own_vectors=True,
            language_model=0.2,
        ),
        _IMPROVED.model_copy(update={"extractor": models.ExtractorSettings(span_hidden=64, screen=0.02)}),
        AdamSettings(batch_size=32, learning_rate=0.004, averaging=2),
        Schedule(epochs=40, patience=5),
    ),
    "accurate": Settings(
        TransformerSettings(
            transformer="FacebookAI/roberta-base",
            frozen_layers=0,
            dropout=0.2,
            transformer_learning_rate=5e-5,
        ),
        _IMPROVED,
        AdamSettings(learning_rate=0.001, l2=0, clip=1, warmup=0.1),
        Schedule(epochs=6),
    ),
    "paper": Settings(LSTMSettings(), models.NeuralTwoStageSettings(), AdamSettings()),
    "neural-crf": Settings(LSTMSettings(), models.CRFSettings(), AdamSettings()),
    "feature-crf": Settings(_FEATURES, models.CRFSettings(), LBFGSSettings(feature_l2=2), Schedule(epochs=1)),
    "feature-graph": Settings(_FEATURES, models.GraphSettings(), LBFGSSettings(feature_l2=2), _FEW_EPOCHS),
    "feature-two-stage": Settings(
        _FEATURES, models.TwoStageSettings(), LBFGSSettings(feature_l2=1), _FEW_EPOCHS
    ),
}
