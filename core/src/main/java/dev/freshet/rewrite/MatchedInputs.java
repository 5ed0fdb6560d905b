package dev.freshet.rewrite;

import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A query and a view that read the same inputs, the query no more of their rows than the view. */
record MatchedInputs(CanonicalForm query, CanonicalForm view, UnaryOperator<Expression> unifier) {
    static final Match OTHER_JOINS = new Match.Missed("it joins or nests the tables in another way");

    /** Has the function answer if the inputs match, and otherwise says why they do not. */
    static Match of(
            Plan queryInput,
            Plan viewInput,
            CanonicalForm.Vocabulary vocabulary,
            Function<MatchedInputs, Match> answer) {
        CanonicalForm asked = CanonicalForm.of(queryInput, vocabulary).orElse(null);
        CanonicalForm stored = CanonicalForm.of(viewInput, vocabulary).orElse(null);
        if (asked == null || stored == null || !asked.inputs().equals(stored.inputs())) {
            return OTHER_JOINS;
        }
        return stored.conditions().stream().allMatch(condition -> Implication.holds(asked.conditions(), condition))
                ? answer.apply(new MatchedInputs(asked, stored, stored.unifier()))
                : new Match.Missed("its filter may leave out rows that the query needs");
    }

    Expression ofQuery(Expression expression) {
        return unifier.apply(query.meaning(expression));
    }

    Expression ofView(Expression expression) {
        return unifier.apply(view.meaning(expression));
    }

    /** What the query filters beyond the view. */
    List<Expression> furtherConditions() {
        return query.conditions().stream()
                .filter(condition -> !Implication.holds(view.conditions(), condition))
                .map(unifier)
                .toList();
    }
}
