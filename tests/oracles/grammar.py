"""Grammatical evolution's mapping, by rewriting the leftmost rule of a list of symbols."""


def spell(rules, lists, genome, wraps):
    """`rules` maps "<name>" to its productions, and `lists` to its items. None if it runs out."""
    codons = list(genome) * (wraps + 1)
    form, sentence = [next(iter(rules))], []
    while form:
        symbol = form.pop(0)
        if symbol not in rules and symbol not in lists:
            sentence.append(symbol)
            continue
        choices = rules.get(symbol) or [[item] for item in lists[symbol]]
        if len(choices) == 1:
            width = 0
        elif symbol in rules and len(choices) <= 16:
            width = 1
        else:
            width = next(w for w in range(1, 9) if 256**w >= 256 * len(choices))
        if len(codons) < width:
            return None
        number, codons = int.from_bytes(bytes(codons[:width]), "big"), codons[width:]
        form = list(choices[number % len(choices)]) + form
    return "".join(sentence)
