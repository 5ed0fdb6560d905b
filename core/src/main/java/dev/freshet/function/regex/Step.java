package dev.freshet.function.regex;

import java.util.stream.IntStream;

/** One instruction of a {@link SimplePattern}. Each leads to the one after it, unless it names another. */
final class Step {
    enum Kind {
        /** From {@link #min} to {@link #max} characters of a set. */
        RUN,
        /** One byte of a literal, which is the operand. */
        BYTE,
        /** Notes the place under the operand. A group n starts at 2n and ends at 2n + 1. */
        SAVE,
        /** Tries the next step, and if that fails the one that the operand names. */
        FORK,
        JUMP,
        START,
        END,
        BOUNDARY,
        MATCH
    }

    static final int NO_STOP = -1;
    static final int MANY_STOPS = -2;

    final Kind kind;
    int operand;

    /** Whether each byte is in the set. Those beyond ASCII all are, or none is. */
    final boolean[] members;

    /** The one byte that is not in the set, which can then be searched for. It may also be {@link #NO_STOP} or {@link #MANY_STOPS}. */
    final int stop;

    int min = 1;
    int max = 1;
    boolean isLazy;

    /** Whether a match can pass this step by, so that what it saved must be taken back when a way through it fails. */
    boolean isOptional;

    /** Whether what follows may match after the run has given characters back. */
    boolean yields = true;

    Step(Kind kind, int operand) {
        this.kind = kind;
        this.operand = operand;
        members = new boolean[0];
        stop = MANY_STOPS;
    }

    Step(boolean[] members) {
        kind = Kind.RUN;
        this.members = members;
        int[] others = IntStream.range(0, members.length)
                .filter(each -> !members[each])
                .toArray();
        stop = others.length == 0 ? NO_STOP : others.length == 1 ? others[0] : MANY_STOPS;
    }
}
