"""Contexts and their copies hold what dicts would, through random sets, resets and copies."""

import contextvars
import gc
import random
import weakref


def check(context, model, variables):
    assert len(context) == len(model) and dict(context.items()) == model
    assert set(context) == set(context.keys()) == set(model)
    assert sorted(context.values()) == sorted(model.values())
    for variable in variables:
        assert (variable in context) == (variable in model)
        assert context.get(variable) == context.run(variable.get, None) == model.get(variable)


def change(chance, context, model, tokens, variables):
    if not tokens or chance.random() < 0.55:
        variable, value = chance.choice(variables), chance.random()
        tokens.append(context.run(variable.set, value))
        assert tokens[-1].old_value == model.get(variable, contextvars.Token.MISSING)
        model[variable] = value
        return
    token = tokens.pop(chance.randrange(len(tokens)))
    context.run(token.var.reset, token)
    if token.old_value is contextvars.Token.MISSING:
        del model[token.var]
    else:
        model[token.var] = token.old_value


def explore(seed, variables):
    chance = random.Random(seed)
    states = [(contextvars.Context(), {}, [])]
    for _ in range(2000):
        context, model, tokens = chance.choice(states[-3:])
        if chance.random() < 0.01:
            states.append((context.copy(), dict(model), []))
        else:
            change(chance, context, model, tokens, variables)
    for context, model, _ in states:
        check(context, model, variables)
        assert all((context == other) == (model == twin) for other, twin, _ in states)
    print(len(variables), len(states), sum(len(context) for context, _, _ in states))


everything = [contextvars.ContextVar(str(index)) for index in range(4096)]
for seed, chosen in enumerate(
    [everything[:3], everything[:300], everything[::64], everything[::512]]
):
    explore(seed, chosen)

# Undoing everything leaves an empty context, and an iterator keeps to what it started with.
context = contextvars.Context()
tokens = [context.run(variable.set, 0) for variable in everything]
started = iter(context)
for token in tokens:
    context.run(token.var.reset, token)
print(len(context), context == contextvars.Context(), len(list(started)))


class Meddler:
    def __del__(self):
        for variable in everything[:100]:
            variable.set("late")


context.run(everything[8].set, Meddler())
context.run(lambda: bool(everything[8].set("early")))
print(len(context), context[everything[8]])

context.run(everything[64].set, context)
watcher = weakref.ref(context)
del context, tokens, token
gc.collect()
print(watcher())
