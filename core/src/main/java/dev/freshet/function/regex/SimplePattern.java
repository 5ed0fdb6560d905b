package dev.freshet.function.regex;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.type.EngineStrings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A regular expression of literals, sets of ASCII characters, groups, alternatives and anchors, in which only sets are repeated. Such a
 * pattern is matched by backtracking in a fraction of RE2's time. Whatever is in doubt is not simple, so RE2 alone reports errors.
 */
final class SimplePattern {
    private static final int MAX_LENGTH = 300;
    private static final int ASCII = 0x80;
    private static final int UNBOUNDED = Integer.MAX_VALUE;
    private static final Pattern COUNTS = Pattern.compile("\\{(0|[1-9]\\d?)(,(0|[1-9]\\d?)?)?}");
    private static final Map<Character, IntPredicate> CLASSES = Map.of(
            'd', each -> each >= '0' && each <= '9',
            'w', SimplePattern::isInWord,
            's', each -> " \t\n\f\r".indexOf(each) >= 0);

    /** Ends the parsing of a pattern that is not simple. */
    private static final class NotSimple extends Exception {
        NotSimple() {
            super(null, null, false, false);
        }
    }

    private final String text;
    private final List<Step> steps = new ArrayList<>();
    private int at;
    private int groups;

    private SimplePattern(String text) {
        this.text = text;
    }

    /** A dot matches any character, also a line break. */
    static Optional<SimplePattern> of(String text) {
        SimplePattern pattern = new SimplePattern(text);
        try {
            require(text.length() <= MAX_LENGTH && EngineStrings.isPlain(text));
            pattern.alternatives();
            require(pattern.at == text.length());
        } catch (NotSimple unsuitable) {
            return Optional.empty();
        }
        pattern.steps.add(new Step(Step.Kind.MATCH, 0));
        for (int i = 0; i < pattern.steps.size(); i++) {
            Step step = pattern.steps.get(i);
            boolean[] next = new boolean[2 * ASCII];
            if (step.kind == Step.Kind.RUN && pattern.addFirstBytes(i + 1, next, new BitSet())) {
                step.yields = IntStream.range(0, next.length).anyMatch(each -> next[each] && step.members[each]);
            }
        }
        return Optional.of(pattern);
    }

    Step[] steps() {
        return steps.toArray(Step[]::new);
    }

    int groups() {
        return groups;
    }

    boolean isLiteral() {
        return steps.stream()
                .allMatch(step ->
                        step.kind != Step.Kind.RUN && step.kind != Step.Kind.FORK && step.kind != Step.Kind.BOUNDARY);
    }

    /** The bytes that a match can start with. There are none to give if a match can be empty. */
    Optional<boolean[]> firstBytes() {
        boolean[] bytes = new boolean[2 * ASCII];
        return addFirstBytes(0, bytes, new BitSet()) ? Optional.of(bytes) : Optional.empty();
    }

    /** Returns whether every way on from the step takes a byte. */
    private boolean addFirstBytes(int index, boolean[] bytes, BitSet seen) {
        if (seen.get(index)) {
            return true;
        }
        seen.set(index);
        Step step = steps.get(index);
        for (int each = 0; each < step.members.length; each++) {
            bytes[each] |= step.members[each];
        }
        return switch (step.kind) {
            case RUN -> step.min > 0 || addFirstBytes(index + 1, bytes, seen);
            case BYTE -> {
                bytes[step.operand] = true;
                yield true;
            }
            case FORK -> addFirstBytes(index + 1, bytes, seen) && addFirstBytes(step.operand, bytes, seen);
            case JUMP -> addFirstBytes(step.operand, bytes, seen);
            case SAVE, START, END, BOUNDARY -> addFirstBytes(index + 1, bytes, seen);
            case MATCH -> false;
        };
    }

    static boolean isInWord(int character) {
        return character == '_' || (character >= 0 && character < ASCII && Character.isLetterOrDigit(character));
    }

    private static void require(boolean condition) throws NotSimple {
        if (!condition) {
            throw new NotSimple();
        }
    }

    private boolean accept(String word) {
        boolean found = text.startsWith(word, at);
        at += found ? word.length() : 0;
        return found;
    }

    private char take() throws NotSimple {
        require(at < text.length());
        return text.charAt(at++);
    }

    private Step add(Step.Kind kind, int operand) {
        Step step = new Step(kind, operand);
        steps.add(step);
        return step;
    }

    /** Puts a fork before the steps from this one on, which leads past them. */
    private void makeOptional(int first) {
        steps.subList(first, steps.size()).stream()
                .filter(step -> step.kind == Step.Kind.FORK || step.kind == Step.Kind.JUMP)
                .forEach(step -> step.operand++);
        steps.add(first, new Step(Step.Kind.FORK, steps.size() + 1));
        markOptional(first);
    }

    private void markOptional(int first) {
        steps.subList(first, steps.size()).forEach(step -> step.isOptional = true);
    }

    private void alternatives() throws NotSimple {
        int first = steps.size();
        while (at < text.length() && text.charAt(at) != '|' && text.charAt(at) != ')') {
            item();
        }
        if (accept("|")) {
            Step past = add(Step.Kind.JUMP, 0);
            makeOptional(first);
            alternatives();
            past.operand = steps.size();
            markOptional(first);
        }
    }

    private void item() throws NotSimple {
        int first = steps.size();
        if (accept("^")) {
            add(Step.Kind.START, 0);
        } else if (accept("$")) {
            add(Step.Kind.END, 0);
        } else if (accept("\\b")) {
            add(Step.Kind.BOUNDARY, 0);
        } else if (accept("(?:")) {
            alternatives();
            closeGroup(first);
        } else if (accept("(")) {
            int group = ++groups;
            add(Step.Kind.SAVE, 2 * group);
            alternatives();
            add(Step.Kind.SAVE, 2 * group + 1);
            closeGroup(first);
        } else if (text.charAt(at) >= ASCII) {
            String character = Character.toString(text.codePointAt(at));
            at += character.length();
            for (byte each : character.getBytes(UTF_8)) {
                add(Step.Kind.BYTE, each & 0xFF);
            }
        } else {
            repeated(set());
        }
    }

    private void closeGroup(int first) throws NotSimple {
        require(accept(")"));
        if (accept("?")) {
            makeOptional(first);
        }
    }

    /** A sign that repeats anything but a set is met here, and so is not simple. */
    private IntPredicate set() throws NotSimple {
        if (accept(".")) {
            return each -> true;
        } else if (!accept("[")) {
            require("*+?{}]".indexOf(text.charAt(at)) < 0);
            return member();
        }
        boolean isNegated = accept("^");
        IntPredicate members = each -> false;
        do {
            require(!text.startsWith("[", at) && !text.startsWith("]", at));
            char low = text.length() > at ? text.charAt(at) : 0;
            IntPredicate member = member();
            if (!text.startsWith("-]", at) && accept("-")) {
                char high = take();
                require(Character.isLetterOrDigit(low)
                        && Character.isLetterOrDigit(high)
                        && low <= high
                        && high < ASCII);
                member = each -> each >= low && each <= high;
            }
            members = members.or(member);
        } while (!accept("]"));
        return isNegated ? members.negate() : members;
    }

    private IntPredicate member() throws NotSimple {
        boolean isEscaped = accept("\\");
        char written = take();
        require(written < ASCII);
        if (!isEscaped || !isInWord(written)) {
            return each -> each == written;
        }
        IntPredicate named = CLASSES.get(Character.toLowerCase(written));
        if (named != null) {
            return Character.isUpperCase(written) ? named.negate() : named;
        }
        int control = "tnr".indexOf(written);
        require(control >= 0);
        return each -> each == "\t\n\r".charAt(control);
    }

    private void repeated(IntPredicate set) throws NotSimple {
        boolean[] members = new boolean[2 * ASCII];
        int[] all = IntStream.range(0, members.length).filter(set).toArray();
        Arrays.stream(all).forEach(each -> members[each] = true);
        Step run = new Step(members);
        Matcher counts = COUNTS.matcher(text).region(at, text.length());
        if (counts.lookingAt()) {
            at = counts.end();
            run.min = Integer.parseInt(counts.group(1));
            run.max = counts.group(2) == null
                    ? run.min
                    : counts.group(3) == null ? UNBOUNDED : Integer.parseInt(counts.group(3));
            require(run.min <= run.max);
        } else if (at < text.length() && "*+?".indexOf(text.charAt(at)) >= 0) {
            char sign = take();
            run.min = sign == '+' ? 1 : 0;
            run.max = sign == '?' ? 1 : UNBOUNDED;
        } else {
            steps.add(all.length == 1 ? new Step(Step.Kind.BYTE, all[0]) : run);
            return;
        }
        run.isLazy = accept("?");
        steps.add(run);
    }
}
