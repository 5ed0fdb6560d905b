package dev.freshet.type;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Text for people to read on a terminal. */
public final class DisplayText {
    public static final String NULL = "ᴺᵁᴸᴸ";

    private static final List<String> MAGNITUDES = List.of(
            "million",
            "billion",
            "trillion",
            "quadrillion",
            "quintillion",
            "sextillion",
            "septillion",
            "octillion",
            "nonillion",
            "decillion");

    /** The first and last code point of each range that takes two cells: East Asian scripts and emoji. */
    private static final int[] WIDE = {
        0x1100, 0x115F, 0x2E80, 0x303E, 0x3041, 0xA4CF, 0xAC00, 0xD7A3, 0xF900, 0xFAFF, 0xFE30, 0xFE6F, 0xFF00, 0xFF60,
        0xFFE0, 0xFFE6, 0x1F300, 0x1F64F, 0x1F680, 0x1F6FF, 0x1F7E0, 0x1F7EB, 0x1F900, 0x1FAFF, 0x20000, 0x3FFFD
    };

    /** The emoji among the older symbols, which also take two cells. */
    private static final String WIDE_SYMBOLS = "⌚⌛⏩⏪⏫⏬⏰⏳◽◾☔☕♿⚓⚡⚪⚫⚽⚾⛄⛅⛔⛪⛲⛳⛵⛺⛽✅✊✋✨❌❎❓❔❕❗➕➖➗➰➿⬛⬜⭐⭕";

    private static final int CONTROL_PICTURES = 0x2400;

    private DisplayText() {}

    public static boolean alignsRight(Type type) {
        return (ValuePrinter.isBare(type) && type.base() != Types.BOOL) || Types.isTemporal(type);
    }

    /** The number of terminal cells that the text fills. */
    public static int width(String text) {
        return text.codePoints().map(DisplayText::width).sum();
    }

    /** Replaces the characters that a terminal would obey, line feeds included, with visible ones. */
    public static String harmless(String text) {
        StringBuilder out = new StringBuilder(text.length());
        text.codePoints().map(DisplayText::harmless).forEach(out::appendCodePoint);
        return out.toString();
    }

    /** A remark such as {@code " -- 12.35 million"} for a number above a million; otherwise nothing. */
    public static String magnitude(Type type, @Nullable Object value) {
        if (!Types.isNumber(type) || !(value instanceof Number number)) {
            return "";
        }
        double scaled = number.doubleValue() / 1e6;
        if (!Double.isFinite(scaled) || Math.abs(scaled) <= 1) {
            return "";
        }
        int unit = 0;
        for (; Math.abs(scaled) >= 1000 && unit < MAGNITUDES.size() - 1; unit++) {
            scaled /= 1000;
        }
        return " -- " + new BigDecimal(scaled).setScale(2, RoundingMode.HALF_EVEN) + " " + MAGNITUDES.get(unit);
    }

    private static int harmless(int codePoint) {
        if (codePoint < ' ') {
            return CONTROL_PICTURES + codePoint;
        }
        boolean reordersText =
                (codePoint >= 0x202A && codePoint <= 0x202E) || (codePoint >= 0x2066 && codePoint <= 0x2069);
        return Character.isISOControl(codePoint) || reordersText ? 0xFFFD : codePoint;
    }

    private static int width(int codePoint) {
        if (codePoint < 0x300) {
            return 1;
        }
        int category = Character.getType(codePoint);
        if (category == Character.NON_SPACING_MARK
                || category == Character.ENCLOSING_MARK
                || category == Character.FORMAT) {
            return 0;
        }
        int index = Arrays.binarySearch(WIDE, codePoint);
        boolean inWideRange = index >= 0 || (-index - 1) % 2 == 1;
        return inWideRange || WIDE_SYMBOLS.indexOf(codePoint) >= 0 ? 2 : 1;
    }
}
