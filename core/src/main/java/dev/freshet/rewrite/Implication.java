package dev.freshet.rewrite;

import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import java.util.Collection;
import java.util.Optional;

/** Proves that a condition holds wherever others do. A failure to prove it says nothing. */
final class Implication {
    private Implication() {}

    static boolean holds(Collection<Expression> given, Expression wanted) {
        if (given.contains(wanted)) {
            return true;
        }
        if (Expressions.isCall(wanted, "and")) {
            return wanted.children().stream().allMatch(part -> holds(given, part));
        }
        if (Expressions.isCall(wanted, "or") && wanted.children().stream().anyMatch(part -> holds(given, part))) {
            return true;
        }
        Optional<Comparison> comparison = Comparison.of(wanted);
        return given.stream()
                .anyMatch(fact -> Expressions.isCall(fact, "or")
                        ? fact.children().stream().allMatch(choice -> holds(Expressions.conjuncts(choice), wanted))
                        : Comparison.of(fact)
                                .filter(known -> comparison
                                                .filter(known::implies)
                                                .isPresent()
                                        || (Expressions.isCall(wanted, "isNotNull")
                                                && wanted.children().get(0).equals(known.subject())))
                                .isPresent());
    }
}
