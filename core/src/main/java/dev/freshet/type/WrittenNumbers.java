package dev.freshet.type;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites numbers that have thousands separators, a decimal comma or a typographic minus in the form -1234.5. */
final class WrittenNumbers {
    private static final Pattern WITH_POINT = pattern(',', '.');
    private static final Pattern WITH_COMMA = pattern('.', ',');
    private static final int MAX_LENGTH = 100;

    private WrittenNumbers() {}

    static Optional<String> withPoint(String text) {
        return plain(WITH_POINT.matcher(text), text);
    }

    static Optional<String> withComma(String text) {
        return plain(WITH_COMMA.matcher(text), text);
    }

    /** Groups have three digits, but in India all before the last have two. */
    private static Pattern pattern(char group, char decimal) {
        String thousands = "[1-9]\\d{0,2}(?<mark>[" + group + "'\u2019 \u00A0\u2009\u202F])(?:\\d{3}\\k<mark>)*\\d{3}";
        String lakhs = group == ',' ? "|[1-9]\\d?(?:,\\d\\d)+,\\d{3}" : "";
        return Pattern.compile("(?<sign>[-+\u2212]?)(?=[" + decimal + "]?\\d)(?<whole>\\d*|" + thousands + lakhs
                + ")(?:[" + decimal + "](?<fraction>\\d+))?(?<exponent>[eE][-+]?\\d+)?");
    }

    private static Optional<String> plain(Matcher parts, String text) {
        if (text.length() > MAX_LENGTH || !parts.matches()) {
            return Optional.empty();
        }
        StringBuilder out = new StringBuilder(parts.group("sign").replace('\u2212', '-'));
        parts.group("whole").chars().filter(Character::isDigit).forEach(digit -> out.append((char) digit));
        String fraction = parts.group("fraction");
        // An integer's parser refuses 12.000, which it could not tell from twelve thousand.
        if (fraction != null) {
            out.append('.').append(fraction.equals("000") ? "0" : fraction);
        }
        return Optional.of(out + Objects.requireNonNullElse(parts.group("exponent"), ""));
    }
}
