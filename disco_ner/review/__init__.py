"""The page on which a person corrects the model's entities: `disco-ner review`."""
