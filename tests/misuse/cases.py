"""Makes up the calls to one target, and runs them.

A call that ends in a new way is kept, and later calls are small changes to the kept ones. That is
how the sweep learns its way past the checks of a function's first arguments.
"""

import gc
import itertools
import re
import sys
from collections import namedtuple

import hostile
import samples
import values
from hostile import Plot, attempt
from targets import SAMPLE_TYPES, constructor_call, evaluate, full_name

Case = namedtuple("Case", "receiver state arguments keywords act delay others")
# The calls to the type's methods that have returned, each as a name and arguments.
SUCCESSES = []
METHODS = {}


def constructor_arguments(source):
    return [evaluate(each) for each in source in SAMPLE_TYPES and constructor_call(source) or ()]


def derived(source, **namespace):
    base = type(evaluate(source))
    return type(base)(f"Derived{len(source)}", (base,), {"is_disposable": True, **namespace})


def never_initialized(source):
    kind = type(evaluate(source))
    return kind.__new__(kind)


def abandoned(source):
    """What __del__ sees when the constructor has failed halfway."""
    found = []
    kind = derived(source, __del__=lambda self: found.append(self))
    for place in range(len(constructor_arguments(source))):
        arguments = constructor_arguments(source)
        arguments[place] = hostile.Broken()
        if attempt(kind, *arguments) is None and found:
            break
        found.clear()
    return found.pop()


def damaged_by(act):
    def make(source):
        receiver = evaluate(source)
        attempt(act, receiver)
        return receiver

    return make


STATES = {
    "fresh": evaluate,
    "never initialized": never_initialized,
    "abandoned": abandoned,
    "subclass": lambda source: derived(source)(*constructor_arguments(source)),
    "hostile subclass": lambda source: hostile.subclass(type(evaluate(source)))(
        *constructor_arguments(source)
    ),
    **{
        f"after {act.__name__}": damaged_by(act)
        for act in hostile.ACTS[: hostile.ACTS.index(hostile.change_class)]
    },
}


def altered_state(receiver, position, value):
    state = list(receiver.__reduce__()[2])
    state[position % len(state)] = value
    return tuple(state)


samples.altered_state = altered_state


PLAIN_RESULTS = {type(None), type(NotImplemented), bool, int, float}


def use(value):
    """Touches what a call has made or left behind."""
    if type(value) in PLAIN_RESULTS:
        return
    attempt(repr, value)
    if type(value) is not hostile.Duck and hasattr(type(value), "__next__"):
        attempt(lambda: list(itertools.islice(value, 4)))
    elif type(value) is memoryview:
        attempt(bytes, value)


def is_shared(value):
    """Whether the sweep itself, or a later case, needs it whole."""
    is_class = issubclass(type(value), type)
    return id(value) in SHARED or is_class and "is_disposable" not in vars(value)


SHARED = {id(value) for value in vars(samples).values()}


def call_others(others, receiver):
    for name, arguments in others:
        attempt(
            lambda: use(METHODS[name](receiver, *[evaluate(each, receiver) for each in arguments]))
        )


def run(target, case):
    """Returns what tells this outcome from others, or None if the case cannot be set up."""
    Plot.constructor_arguments = lambda: constructor_arguments(case.receiver)
    try:
        first = [STATES[case.state](case.receiver)] if case.receiver else []
        receiver = first[0] if first else None
        if case.act != "call_others":
            call_others(case.others, receiver)
        arguments = first + [evaluate(source, receiver) for source in case.arguments]
        keywords = {name: evaluate(source, receiver) for name, source in case.keywords}
    except Exception:
        return None
    Plot.victims = [each for each in arguments if not is_shared(each)]
    Plot.victims += [each._value[0] for each in Plot.victims if type(each) is hostile.Duck]
    Plot.victims = [each for each in Plot.victims if not is_shared(each)]
    Plot.repeat_call = lambda: target.function(*arguments, **keywords)
    Plot.call_others = lambda: call_others(case.others, receiver)
    Plot.delay, Plot.strikes_left = case.delay, 2
    Plot.act = getattr(hostile, case.act)
    try:
        result = target.function(*arguments, **keywords)
        outcome = "returned", len(arguments), len(keywords), type(result).__name__
        was_hooked = Plot.delay != case.delay
        # A result such as an iterator or a view may outlive what it came from.
        if not was_hooked and type(result) not in PLAIN_RESULTS:
            attempt(hostile.strike)
        use(result)
    except BaseException as error:
        was_hooked = Plot.delay != case.delay
        Plot.act = None
        words = re.sub(
            r"'[^']*'|(?<!argument )\d+|not \S+|: .*", "", (attempt(str, error) or "")[:60]
        )
        outcome = type(error).__name__, words
    finally:
        Plot.act = None
        sys.settrace(None)
        sys.setprofile(None)
    for argument in arguments:
        use(argument)
    Plot.victims = ()
    return *outcome, was_hooked


class Explorer:
    def __init__(self, owner, target, random, tries_extremes, announce):
        self.target = target
        self.random = random
        self.announce = announce
        self.kept = []
        self.outcomes = set()
        self.pools = [values.NUMBERS, values.OTHERS, values.OTHERS]
        self.pools += [values.EXTREMES] * tries_extremes
        words = [
            each for key, some in values.WORDS.items() if owner.startswith(key) for each in some
        ]
        family = owner.partition(".")[0].strip("_")
        relatives = [
            source
            for source, kind in SAMPLE_TYPES.items()
            if full_name(kind).partition(".")[0].strip("_") == family
            if source not in samples.ENDLESS
        ]
        self.pools += filter(None, [words, relatives])
        self.usual_values = words + values.USUAL + relatives[:12]

    def value(self):
        choose = self.random.choice
        if self.random.random() < 0.04:
            return choose(samples.FINITE)
        source = choose(choose(self.pools))
        if self.target.name == "__setstate__" and self.random.random() < 0.7:
            return f"altered_state(self, {self.random.randrange(12)}, {source})"
        return self.disguised(source) if self.random.random() < 0.2 else source

    def disguised(self, source):
        is_container = source[0] in "([{"
        return self.random.choice(values.DISGUISES[: 5 if is_container else 3]).format(source)

    def invented(self):
        target, random = self.target, self.random
        if target.examples and random.random() < 0.7:
            arguments = constructor_call(random.choice(target.examples)) or ()
        elif target.parameters is None:
            arguments = tuple(self.value() for _ in range(random.randrange(4)))
        else:
            required = sum(is_required for _, is_required in target.parameters)
            count = random.choice([required, random.randint(required, len(target.parameters))])
            arguments = tuple(self.value() for _ in range(count))
        receiver = random.choice(target.receivers) if target.receivers else None
        case = Case(receiver, "fresh", arguments, (), *self.plot())
        return self.in_other_state(case) if random.random() < 0.4 else case

    def plot(self):
        random = self.random
        act, others = random.choice(hostile.ACTS).__name__, ()
        if SUCCESSES and self.target.receivers and random.random() < 0.4:
            act = random.choice([act, "call_others"])
            others = tuple(random.choices(SUCCESSES, k=random.randint(1, 3)))
        if act == "inspect_heap" and random.random() < 0.9:  # it is slow
            act = "empty"
        return act, random.choice([0, 0, 0, 1, 1, 2, 4]), others

    def in_other_state(self, case):
        if not case.receiver:
            return case
        state = self.random.choice(["fresh", *STATES])
        return case._replace(receiver=self.random.choice(self.target.receivers), state=state)

    def changed(self, case):
        random, arguments = self.random, list(case.arguments)
        case = Case(*case[:4], *self.plot())
        choice = random.random()
        if choice < 0.2 or self.target.parameters == []:
            return self.in_other_state(case)
        if choice < 0.3 and self.target.parameters:
            keyword = random.choice(self.target.parameters)[0], self.value()
            return case._replace(keywords=(*case.keywords[-2:], keyword))
        has_room = self.target.parameters is None or len(arguments) < len(self.target.parameters)
        if choice < 0.4 and has_room or not arguments:
            arguments.append(self.value())
        elif choice < 0.9:
            place = random.randrange(len(arguments))
            arguments[place] = self.disguised(arguments[place]) if choice < 0.52 else self.value()
        return case._replace(arguments=tuple(arguments))

    def next_case(self):
        if not self.kept or self.random.random() < 0.15:
            return self.invented()
        return self.changed(self.random.choice(self.kept))

    def has_returned(self):
        return any(outcome[0] == "returned" for outcome in self.outcomes)

    def attempt(self, case):
        """Returns whether the call ended in a new way."""
        self.announce(case)
        outcome = run(self.target, case)
        if not outcome or outcome in self.outcomes:
            return False
        self.outcomes.add(outcome)
        weight = {"TypeError": 1, "returned": 12}.get(outcome[0], 4)
        self.kept += [case] * weight * (1 + outcome[-1])
        if outcome[0] == "returned" and case.receiver and not case.keywords:
            METHODS[self.target.name] = self.target.function
            SUCCESSES.append((self.target.name, case.arguments))
        return True

    def plain_cases(self):
        """Tries each usual value in each place, and goes on from whatever ends in a new way."""
        parameters = self.target.parameters
        counts = (3, 2, 1) if parameters is None else [sum(each for _, each in parameters)]
        starts = [(value,) * count for count in counts for value in ("b'a'", "'a'", "1")]
        while starts:
            arguments = starts.pop()
            for place, value in itertools.product(range(len(arguments)), self.usual_values):
                changed = (*arguments[:place], value, *arguments[place + 1 :])
                receiver = self.random.choice(self.target.receivers or [None])
                if self.attempt(Case(receiver, "fresh", changed, (), "collect", 9, ())):
                    starts.append(changed)
                yield

    def find_way_in(self, calls):
        for _ in itertools.islice(self.plain_cases(), calls):
            if self.has_returned():
                break

    def explore(self, calls):
        for number in range(calls // 4 + 1 if self.target.parameters == [] else calls):
            if number == calls // 8 and not self.has_returned():
                self.find_way_in(4 * calls)
            self.attempt(self.next_case())
            if number % 16 == 0:
                gc.collect(1)
