package dev.freshet.advice;

import dev.freshet.incremental.StagedView;
import dev.freshet.plan.Plan;
import dev.freshet.rewrite.Match;
import dev.freshet.rewrite.MatchContext;
import dev.freshet.rewrite.Outline;
import dev.freshet.rewrite.ViewMatcher;
import java.util.Optional;

/** Asks the real matcher whether views answer one part of a logged query. */
final class Probe {
    private final ViewMatcher matcher;
    private final boolean keepsRowOrder;

    Probe(Plan part, MatchContext context) {
        matcher = new ViewMatcher(part, context);
        keepsRowOrder = ViewMatcher.showsRowOrder(part);
    }

    Optional<Match.Found> answer(StagedView view) {
        return Outline.of(view).map(matcher::mayMatch).orElse(true)
                        && matcher.match(view, keepsRowOrder) instanceof Match.Found found
                ? Optional.of(found)
                : Optional.empty();
    }
}
