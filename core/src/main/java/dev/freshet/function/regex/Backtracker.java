package dev.freshet.function.regex;

import dev.freshet.type.ByteScans;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a {@link SimplePattern} in UTF-8 text, for one thread. It gives up on a text after a number of steps that is linear in its length. */
final class Backtracker {
    private static final int NONE = -1;
    private static final int STEPS_FOR_A_BYTE = 6;
    private static final int FREE_STEPS = 200;

    private final Step[] steps;
    private final boolean @Nullable [] firstBytes;

    /** The run without a limit that every match starts with, if there is one. */
    private final @Nullable Step firstRun;

    /** The bytes that must follow that run, if any do. */
    private final byte[] afterFirstRun;

    private final boolean isAnchored;
    private final byte[] text;

    /** The start and the end of the match, and then of each group. */
    private final int[] places;

    private int start;
    private int end;
    private long budget;

    Backtracker(SimplePattern pattern, byte[] text) {
        this.text = text;
        steps = pattern.steps();
        firstBytes = pattern.firstBytes().orElse(null);
        places = new int[2 * pattern.groups() + 2];
        List<Step> matching =
                Arrays.stream(steps).filter(step -> step.kind != Step.Kind.SAVE).toList();
        Step first = matching.get(0);
        firstRun = first.kind == Step.Kind.RUN && first.max == Integer.MAX_VALUE ? first : null;
        ByteArrayOutputStream literal = new ByteArrayOutputStream();
        matching.stream()
                .skip(1)
                .takeWhile(step -> step.kind == Step.Kind.BYTE)
                .forEach(step -> literal.write(step.operand));
        afterFirstRun = literal.toByteArray();
        isAnchored = first.kind == Step.Kind.START;
    }

    /** Starts on the text that lies in this range. */
    void reset(int from, int to) {
        start = from;
        end = to;
        budget = FREE_STEPS + (long) STEPS_FOR_A_BYTE * (to - from);
    }

    /** Whether the answers since the reset are of no use. */
    boolean gaveUp() {
        return budget < 0;
    }

    /** A group that took no part in the match is empty. */
    int start(int group) {
        return places[2 * group];
    }

    int end(int group) {
        return places[2 * group + 1];
    }

    boolean find(int from) {
        for (int place = 2; place < places.length; place++) {
            places[place] = start;
        }
        for (int at = from; at <= end && budget >= 0 && (at == start || !isAnchored); at++) {
            if (firstRun != null && afterFirstRun.length > 0) {
                at = startOfCandidate(firstRun, at);
                if (at == NONE) {
                    return false;
                }
            } else if (firstBytes != null) {
                while (at < end && !firstBytes[text[at] & 0xFF]) {
                    at++;
                }
            }
            if (at < end && isInside(at)) {
                continue;
            }
            int after = match(0, at);
            if (after != NONE) {
                places[0] = at;
                places[1] = after;
                return true;
            }
            // A match from further inside the run would also have been one from here.
            while (firstRun != null && at < end && firstRun.members[text[at] & 0xFF]) {
                at++;
            }
        }
        return false;
    }

    /** Searches for the bytes that follow the run, and goes back to where the run starts. No match can start before that. */
    private int startOfCandidate(Step run, int from) {
        int limit = end - afterFirstRun.length + 1;
        for (int at = from; at < limit; at++) {
            at = ByteScans.indexOf(text, at, limit, afterFirstRun[0]);
            int length = 1;
            while (at < limit && length < afterFirstRun.length && text[at + length] == afterFirstRun[length]) {
                length++;
            }
            if (at < limit && length == afterFirstRun.length) {
                while (at > from && run.members[text[at - 1] & 0xFF]) {
                    at--;
                }
                return at;
            }
        }
        return NONE;
    }

    /** Whether the byte goes on with a character that started before it. */
    private boolean isInside(int at) {
        return (text[at] & 0xC0) == 0x80;
    }

    private int match(int first, int from) {
        int at = from;
        for (int index = first; budget-- > 0; index++) {
            Step step = steps[index];
            switch (step.kind) {
                case BYTE -> {
                    if (at == end || text[at++] != (byte) step.operand) {
                        return NONE;
                    }
                }
                case RUN -> {
                    if (step.min == step.max || !step.yields) {
                        at = advance(step, at, step.min, step.max);
                        if (at == NONE) {
                            return NONE;
                        }
                    } else {
                        return step.isLazy ? shortestFirst(index, at) : longestFirst(index, at);
                    }
                }
                case SAVE -> {
                    int before = places[step.operand];
                    places[step.operand] = at;
                    if (step.isOptional) {
                        int after = match(index + 1, at);
                        places[step.operand] = after == NONE ? before : at;
                        return after;
                    }
                }
                case FORK -> {
                    int after = match(index + 1, at);
                    if (after != NONE) {
                        return after;
                    }
                    index = step.operand - 1;
                }
                case JUMP -> index = step.operand - 1;
                case MATCH -> {
                    return at;
                }
                case START, END, BOUNDARY -> {
                    if (!holds(step.kind, at)) {
                        return NONE;
                    }
                }
            }
        }
        return NONE;
    }

    private boolean holds(Step.Kind anchor, int at) {
        return anchor == Step.Kind.BOUNDARY
                ? (at > start && SimplePattern.isInWord(text[at - 1])) != (at < end && SimplePattern.isInWord(text[at]))
                : at == (anchor == Step.Kind.START ? start : end);
    }

    /** The place after as many characters of the set as there are, up to the most. */
    private int advance(Step run, int from, int least, int most) {
        boolean[] members = run.members;
        int at = from;
        int count = 0;
        if (most == Integer.MAX_VALUE && least <= 1) {
            if (run.stop != Step.MANY_STOPS) {
                at = run.stop == Step.NO_STOP ? end : ByteScans.indexOf(text, at, end, (byte) run.stop);
            }
            while (at < end && members[text[at] & 0xFF]) {
                at++;
            }
            count = at - from;
        } else {
            for (; count < most && at < end && members[text[at] & 0xFF]; count++) {
                do {
                    at++;
                } while (at < end && isInside(at));
            }
        }
        budget -= at - from;
        return count < least ? NONE : at;
    }

    private int longestFirst(int index, int from) {
        Step run = steps[index];
        int shortest = advance(run, from, run.min, run.min);
        for (int at = advance(run, from, run.min, run.max); shortest != NONE && at >= shortest && budget >= 0; at--) {
            int after = at < end && isInside(at) ? NONE : match(index + 1, at);
            if (after != NONE) {
                return after;
            }
        }
        return NONE;
    }

    private int shortestFirst(int index, int from) {
        Step run = steps[index];
        int at = advance(run, from, run.min, run.min);
        for (int count = run.min; at != NONE && budget >= 0; count++) {
            int after = match(index + 1, at);
            if (after != NONE) {
                return after;
            }
            at = count < run.max ? advance(run, at, 1, 1) : NONE;
        }
        return NONE;
    }
}
