package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.sql.tree.TimeSpan;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The REFRESH clause of CREATE and of ALTER, after its first word. */
final class RefreshParser {
    /** Keeps due times within what a DateTime can show. */
    private static final Duration MAX_SPAN = Duration.ofDays(36_600);

    private static final long SHORTEST_MONTH_SECONDS = 28 * 86_400;

    private RefreshParser() {}

    static RefreshClause clause(Tokens in) {
        Position position = in.position();
        boolean every = in.accept("EVERY");
        if (!every && !in.at("AFTER") && !in.at("DEPENDS", "ON") && !in.at("RANDOMIZE")) {
            throw in.expected("EVERY, AFTER or DEPENDS ON");
        }
        boolean scheduled = every || in.accept("AFTER");
        TimeSpan period = scheduled ? span(in) : TimeSpan.ZERO;
        TimeSpan offset = every && in.accept("OFFSET") ? span(in) : TimeSpan.ZERO;
        RefreshClause.Lookback lookback = lookback(null, in);
        TimeSpan spread = in.accept("RANDOMIZE", "FOR") ? span(in) : TimeSpan.ZERO;
        List<Name> dependsOn = in.accept("DEPENDS", "ON") ? in.list(Tokens::tableName) : List.of();
        if (!scheduled && dependsOn.isEmpty()) {
            throw in.expected("DEPENDS ON");
        }
        lookback = lookback(lookback, in);
        Map<String, String> settings = SettingsParser.clause(in);
        lookback = lookback(lookback, in);
        RefreshClause.Mode mode = !in.accept("APPEND")
                ? RefreshClause.Mode.REPLACE
                : in.accept("INCREMENTAL") ? RefreshClause.Mode.APPEND_INCREMENTAL : RefreshClause.Mode.APPEND;
        RefreshClause clause =
                new RefreshClause(every, period, offset, spread, dependsOn, settings, mode, lookback(lookback, in));
        fault(clause).ifPresent(fault -> {
            throw new QueryException(BAD_ARGUMENTS, position, fault);
        });
        return clause;
    }

    private static Optional<String> fault(RefreshClause clause) {
        TimeSpan period = clause.period();
        TimeSpan offset = clause.offset();
        if (period.isZero() && (clause.every() || clause.dependsOn().isEmpty())) {
            return Optional.of("A refresh's period must be longer than 0");
        }
        if (clause.every() && period.months() > 0 && period.seconds() > 0) {
            return Optional.of("EVERY cannot mix months or years with shorter units");
        }
        long room = (period.months() - offset.months()) * SHORTEST_MONTH_SECONDS + period.seconds();
        if (clause.every() && (offset.seconds() >= room || offset.months() > period.months())) {
            return Optional.of("OFFSET must be shorter than the period");
        }
        return clause.lookback() != null && clause.mode() != RefreshClause.Mode.REPLACE
                ? Optional.of("LOOKBACK replaces rows, so it cannot go with APPEND")
                : Optional.empty();
    }

    private static RefreshClause.@Nullable Lookback lookback(RefreshClause.@Nullable Lookback earlier, Tokens in) {
        if (earlier != null || !in.accept("LOOKBACK")) {
            return earlier;
        }
        TimeSpan span = span(in);
        in.expect("ON");
        return new RefreshClause.Lookback(span, in.name());
    }

    static TimeSpan span(Tokens in) {
        Set<TimeSpan.Unit> seen = EnumSet.noneOf(TimeSpan.Unit.class);
        Position position = in.position();
        long months = 0;
        long seconds = 0;
        do {
            if (!in.at(Token.Kind.NUMBER) || !in.peek().text().matches("\\d{1,10}")) {
                throw in.expected("a whole number and a unit, such as 10 MINUTE");
            }
            long count = Long.parseLong(in.take().text());
            String word = in.peek().key().replaceFirst("S$", "");
            if (word.matches("(MILLI|MICRO|NANO)SECOND")) {
                throw new QueryException(BAD_ARGUMENTS, in.position(), "This time counts in whole seconds");
            }
            TimeSpan.Unit unit = Arrays.stream(TimeSpan.Unit.values())
                    .filter(each -> each.name().equals(word))
                    .findFirst()
                    .orElseThrow(() -> in.expected("a unit from SECOND to YEAR"));
            if (!seen.add(unit)) {
                throw in.syntaxError("the unit " + unit + " is given twice");
            }
            in.take();
            months += count * unit.months;
            seconds += count * unit.seconds;
        } while (in.at(Token.Kind.NUMBER));
        TimeSpan span = new TimeSpan(months, seconds);
        if (span.roughly().compareTo(MAX_SPAN) > 0) {
            throw new QueryException(BAD_ARGUMENTS, position, "A span of time can be at most 100 years");
        }
        return span;
    }
}
