package dev.freshet.function.aggregate;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;

import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A pattern of sequenceMatch, on events that are each a time and the bits of the conditions that it meets. */
final class SequencePattern {
    private static final Pattern TOKEN =
            Pattern.compile("\\(\\?(\\d{1,9})\\)|\\(\\?t(<=|<|>=|>|==)(\\d{1,18})\\)|\\.\\*|\\.");

    /**
     * A step takes one event, or passes over any number of them.
     *
     * @param condition counts from 1, and is 0 where any event will do
     * @param comparison limits the time for which events are passed over, unless it is empty
     */
    private record Step(boolean takesEvent, int condition, String comparison, long seconds) {
        static final Step ANY_EVENTS = new Step(false, 0, "", 0);

        boolean allows(long elapsed) {
            return switch (comparison) {
                case "<" -> elapsed < seconds;
                case "<=" -> elapsed <= seconds;
                case ">" -> elapsed > seconds;
                case ">=" -> elapsed >= seconds;
                case "==" -> elapsed == seconds;
                default -> true;
            };
        }

        boolean needsNoEvent() {
            return !takesEvent
                    && (comparison.isEmpty()
                            || comparison.startsWith("<")
                            || (comparison.equals(">=") && seconds == 0));
        }
    }

    private final List<Step> steps = new ArrayList<>(List.of(Step.ANY_EVENTS));

    SequencePattern(String text, int conditions) {
        Matcher token = TOKEN.matcher(text);
        for (int at = 0; at < text.length(); at = token.end()) {
            if (!token.region(at, text.length()).lookingAt()) {
                throw new QueryException(
                        SYNTAX_ERROR,
                        "The pattern of a sequence cannot be read from " + Quoting.string(text.substring(at)));
            }
            if (token.group(1) != null) {
                int condition = Integer.parseInt(token.group(1));
                if (condition < 1 || condition > conditions) {
                    throw new QueryException(
                            BAD_ARGUMENTS,
                            "The pattern of a sequence names condition %d of %d".formatted(condition, conditions));
                }
                steps.add(new Step(true, condition, "", 0));
            } else if (token.group(2) != null) {
                if (!steps.get(steps.size() - 1).comparison().isEmpty()) {
                    throw new QueryException(BAD_ARGUMENTS, "A condition on time must follow an event");
                }
                steps.add(new Step(false, 0, token.group(2), Long.parseLong(token.group(3))));
            } else {
                steps.add(token.group().equals(".") ? new Step(true, 0, "", 0) : Step.ANY_EVENTS);
            }
        }
    }

    /** Counts the matches that do not overlap. The numbers are the time and the bits of each event in turn. */
    long count(long[] numbers) {
        Search search = new Search(numbers);
        long count = 0;
        for (int at = 0; at < search.size; count++) {
            int end = search.match(0, at);
            if (end < 0) {
                break;
            }
            at = Math.max(end, at + 1);
        }
        return count;
    }

    boolean matchesNoEvents() {
        return steps.stream().allMatch(Step::needsNoEvent);
    }

    private final class Search {
        private final long[] numbers;
        private final int size;

        /** For each step, the events from which it is known to fail. Without this a search could take exponential time. */
        private final List<BitSet> failed =
                steps.stream().map(step -> new BitSet()).toList();

        Search(long[] numbers) {
            this.numbers = numbers;
            size = numbers.length / 2;
        }

        /** The place after the shortest match of the steps from this one on, or -1. */
        int match(int index, int at) {
            if (index == steps.size() || at == size) {
                return steps.subList(index, steps.size()).stream().allMatch(Step::needsNoEvent) ? at : -1;
            }
            Step step = steps.get(index);
            if (step.takesEvent()) {
                boolean meets = step.condition() == 0 || (numbers[2 * at + 1] >> (step.condition() - 1) & 1) == 1;
                return meets ? match(index + 1, at + 1) : -1;
            }
            long since = numbers[2 * (index > 0 && steps.get(index - 1).takesEvent() ? at - 1 : at)];
            BitSet hopeless = failed.get(index);
            for (int next = hopeless.nextClearBit(at); next < size; next = hopeless.nextClearBit(next + 1)) {
                if (step.allows(numbers[2 * next] - since)) {
                    int end = match(index + 1, next);
                    if (end >= 0) {
                        return end;
                    }
                    hopeless.set(next);
                } else if (step.comparison().startsWith("<")) {
                    break;
                }
            }
            return -1;
        }
    }
}
