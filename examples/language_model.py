"""Seats a language model, through any server that speaks OpenAI's chat API.

    pip install openai
    export OPENAI_BASE_URL=http://localhost:8080/v1 OPENAI_API_KEY=none
    chicago tournament "examples/language_model.py:LanguageModel(model=NAME)" champion --games 20 \\
        --retries 2 --fallback basic --skip-forced --concurrency 4 --adjust-luck --out llm

The client reads the key from the environment. Never make it a setting: an agent's settings are
part of its name, which is stored with the results.
"""

import functools

import openai

from chicago_env import View, rules_text

ASK = "You are playing the card game Chicago. End your reply with a line that holds only your move."


@functools.cache
def client() -> openai.OpenAI:
    return openai.OpenAI(timeout=120)


class LanguageModel:
    def __init__(self, seed: int, model: str, temperature: float = 0.3, tokens: int = 400) -> None:
        self.seed, self.reply = seed, ""
        self.options = {"model": model, "temperature": temperature, "max_completion_tokens": tokens}

    def act(self, view: View, error: str | None = None) -> str:
        messages = [
            {"role": "system", "content": f"{ASK}\n\n{rules_text(view.rules)}"},
            {"role": "user", "content": view.text()},
        ]
        if error and self.reply:
            messages += [
                {"role": "assistant", "content": self.reply},
                {"role": "user", "content": f"You {error}. Choose one of: {', '.join(view.moves)}"},
            ]
        self.seed, self.reply = self.seed + 1, ""
        try:
            answer = client().chat.completions.create(
                messages=messages, seed=self.seed, **self.options
            )
        except openai.OpenAIError as failure:
            # Faults are stored, and the error's own message or its cause may quote the key.
            raise RuntimeError(f"the request failed with {type(failure).__name__}") from None
        self.reply = (answer.choices[0].message.content or "").strip()
        return self.reply.rpartition("\n")[2].strip(" *`'\".")
