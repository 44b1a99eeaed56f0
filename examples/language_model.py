"""Trains a small Hugging Face language model. The input has a sentence per line."""

import math
import random

import job
import torch
from transformers import LlamaConfig, LlamaForCausalLM

from batchmill import BatchStream
from batchmill.torch import BatchDataset, to_causal_lm


def fables():
    """Sentences whose last word depends on their animal."""
    draw = random.Random(0)
    foods = {"cat": "fish", "mouse": "cheese", "horse": "hay", "bear": "honey", "hen": "corn"}
    for _ in range(4000):
        animal = draw.choice(list(foods))
        looks = draw.sample(["old", "small", "grey", "clever", "tired"], draw.randint(0, 3))
        verb = draw.choice(["eats", "wants", "dreams of", "goes looking for"])
        yield " ".join(["the", *looks, animal, verb, foods[animal], "."])


@torch.no_grad()
def perplexity(model, stream: BatchStream) -> float:
    total = count = 0
    for batch in BatchDataset(stream, to_causal_lm):
        predicted = (batch["labels"][:, 1:] != -100).sum().item()
        total += model(**batch).loss.item() * predicted
        count += predicted
    return math.exp(total / count)


def main() -> tuple[float, float]:
    torch.manual_seed(0)
    with job.output_of(__file__, __doc__, fables, ".txt") as output:
        train, test = BatchStream(output, "train"), BatchStream(output, "test")
        config = LlamaConfig(
            vocab_size=train.dictionary().size("token"),
            hidden_size=64,
            intermediate_size=128,
            num_hidden_layers=2,
            num_attention_heads=4,
        )
        model = LlamaForCausalLM(config)
        optimizer = torch.optim.AdamW(model.parameters(), lr=0.003)
        before = perplexity(model, test)
        for step, batch in enumerate(BatchDataset(train, to_causal_lm)):
            loss = model(**batch).loss
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            if step % 25 == 0:
                print(f"step {step}: loss {loss.item():.3f}")
        after = perplexity(model, test)
    print(f"held-out perplexity: {after:.1f} (untrained: {before:.1f})")
    return before, after


if __name__ == "__main__":
    main()
