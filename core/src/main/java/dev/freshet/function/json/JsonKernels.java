package dev.freshet.function.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.freshet.block.PackedStrings;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Kernel;
import dev.freshet.type.EngineStrings;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import java.util.regex.Pattern;

/** The functions that read JSON text. Most take a document and its {@link JsonSteps}. All give NULL if there is no such value, or it is not of their kind. */
final class JsonKernels {
    /** Comes before each child in a list of them. No document has it. */
    static final String SEPARATOR = "\1";

    private static final List<Class<?>> AT_STEPS = List.of(String.class, String.class);
    private static final List<Class<?>> WITH_FLAG = List.of(String.class, String.class, Long.class);
    private static final Pattern WHOLE = Pattern.compile("[-+]?\\d{1,40}");

    /** The runs give no digits back, or a long one that ends badly would take quadratic time. */
    private static final Pattern FLOAT = Pattern.compile("[-+]?(\\d++\\.?\\d*+|\\.\\d+)([eE][-+]?\\d+)?");

    private static final int SAFE_LENGTH = 18;

    /** Gives the value of {@code JSONType}. */
    static final JavaFunction KIND = ofLong("json_kind", Long.class, AT_STEPS, (json, flag) -> kind(json));

    static final JavaFunction LENGTH = ofLong(
            "json_length",
            Long.class,
            AT_STEPS,
            (json, flag) -> OptionalLong.of(json.children((keyStart, keyEnd, start, end) -> {})));

    /** These three take a flag, which says whether true and false count as numbers. */
    static final JavaFunction SIGNED =
            ofLong("json_signed", Long.class, WITH_FLAG, (json, flag) -> integer(json, flag, true));

    static final JavaFunction UNSIGNED =
            ofLong("json_unsigned", JavaFunction.Unsigned.class, WITH_FLAG, (json, flag) -> integer(json, flag, false));

    static final JavaFunction REAL = JavaFunction.ofKernel("json_float", Double.class, WITH_FLAG, chunk -> {
        boolean takesTruth = chunk.constantLong(2) != 0;
        double[] results = new double[chunk.size()];
        forEach(
                chunk,
                (json, row) -> real(numeral(json, takesTruth))
                        .ifPresentOrElse(value -> results[row] = value, () -> chunk.giveNull(row)));
        chunk.give(results);
    });

    static final JavaFunction TRUTH = ofLong("json_truth", Long.class, AT_STEPS, (json, flag) -> truth(json));

    /** Gives a string's characters, and any other value but null as it is printed. */
    static final JavaFunction TEXT = JavaFunction.ofKernel(
            "json_text", String.class, AT_STEPS, chunk -> forEach(chunk, (json, row) -> text(json, chunk, row)));

    static final JavaFunction RAW = JavaFunction.ofKernel(
            "json_raw", String.class, AT_STEPS, chunk -> forEach(chunk, (json, row) -> raw(json, chunk, row)));

    /** These two take one step that differs from row to row, and give the value there as a document. */
    static final JavaFunction MEMBER = JavaFunction.ofKernel("json_member", String.class, AT_STEPS, chunk -> {
                PackedStrings keys = chunk.strings(1);
                forEach(
                        chunk,
                        row -> JsonSteps.of(keys.copy(row), 0),
                        (json, row) -> chunk.give(row, json.bytes, json.start, json.end));
            })
            .keepingText();

    static final JavaFunction CHILD = JavaFunction.ofKernel(
                    "json_child", String.class, List.of(String.class, Long.class), chunk -> {
                        long[] places = chunk.longs(1);
                        forEach(
                                chunk,
                                row -> JsonSteps.of(null, places[row]),
                                (json, row) -> chunk.give(row, json.bytes, json.start, json.end));
                    })
            .keepingText();

    /** These three give documents, each after a {@link #SEPARATOR}: an array's elements, and an object's keys and values. */
    static final JavaFunction ELEMENTS = ofChildren("json_elements", '[', false);

    static final JavaFunction KEYS = ofChildren("json_keys", '{', true);
    static final JavaFunction VALUES = ofChildren("json_values", '{', false);

    static final List<JavaFunction> ALL =
            List.of(KIND, LENGTH, SIGNED, UNSIGNED, REAL, TRUTH, TEXT, RAW, MEMBER, CHILD, ELEMENTS, KEYS, VALUES);

    private interface ToLong {
        OptionalLong apply(JsonCursor json, boolean flag);
    }

    private JsonKernels() {}

    private static void forEach(Kernel.Chunk chunk, ObjIntConsumer<JsonCursor> action) {
        JsonSteps steps = JsonSteps.parse(chunk.constantString(1));
        forEach(chunk, row -> steps, action);
    }

    private static void forEach(Kernel.Chunk chunk, IntFunction<JsonSteps> steps, ObjIntConsumer<JsonCursor> action) {
        PackedStrings documents = chunk.strings(0);
        JsonCursor json = new JsonCursor(documents.bytes());
        for (int row = 0; row < chunk.size(); row++) {
            if (json.find(documents.start(row), documents.end(row), steps.apply(row))) {
                action.accept(json, row);
            } else {
                chunk.giveNull(row);
            }
        }
    }

    private static JavaFunction ofLong(String name, Class<?> result, List<Class<?>> parameters, ToLong body) {
        return JavaFunction.ofKernel(name, result, parameters, chunk -> {
            boolean flag = parameters.size() > 2 && chunk.constantLong(2) != 0;
            long[] results = new long[chunk.size()];
            forEach(chunk, (json, row) -> {
                OptionalLong value = body.apply(json, flag);
                if (value.isPresent()) {
                    results[row] = value.getAsLong();
                } else {
                    chunk.giveNull(row);
                }
            });
            chunk.give(results);
        });
    }

    private static JavaFunction ofChildren(String name, char bracket, boolean givesKeys) {
        return JavaFunction.ofKernel(
                        name,
                        String.class,
                        AT_STEPS,
                        chunk -> forEach(chunk, (json, row) -> {
                            StringBuilder list = new StringBuilder();
                            if (json.first() == bracket) {
                                json.children((keyStart, keyEnd, start, end) -> list.append(SEPARATOR)
                                        .append(
                                                givesKeys
                                                        ? new String(json.bytes, keyStart, keyEnd - keyStart, UTF_8)
                                                        : new String(json.bytes, start, end - start, UTF_8)));
                            }
                            // With the mark escaped the list is plain text, which DuckDB can split.
                            chunk.give(row, list.toString().replace(EngineStrings.MARK, "\\udbff\\udfff"));
                        }))
                .keepingText();
    }

    private static void text(JsonCursor json, Kernel.Chunk chunk, int row) {
        if (json.first() == 'n') {
            chunk.giveNull(row);
        } else if (json.first() != '"') {
            raw(json, chunk, row);
        } else if (JsonStrings.hasEscape(json.bytes, json.start, json.end)) {
            byte[] text = JsonStrings.unescape(json.bytes, json.start, json.end);
            chunk.give(row, text, 0, text.length);
        } else {
            chunk.give(row, json.bytes, json.start + 1, json.end - 1);
        }
    }

    private static void raw(JsonCursor json, Kernel.Chunk chunk, int row) {
        if (JsonStrings.isPrinted(json.bytes, json.start, json.end)) {
            chunk.give(row, json.bytes, json.start, json.end);
        } else {
            chunk.give(row, JsonStrings.print(json.bytes, json.start, json.end));
        }
    }

    private static boolean isInteger(JsonCursor json) {
        for (int at = json.first() == '-' ? json.start + 1 : json.start; at < json.end; at++) {
            if (json.bytes[at] < '0' || json.bytes[at] > '9') {
                return false;
            }
        }
        return true;
    }

    private static OptionalLong kind(JsonCursor json) {
        return OptionalLong.of(
                switch (json.first()) {
                    case '{', '[', '"' -> json.first();
                    case 't', 'f' -> 'b';
                    case 'n' -> 0;
                    default ->
                        !isInteger(json) ? 'd' : integer(json, false, true).isPresent() ? 'i' : 'u';
                });
    }

    private static OptionalLong truth(JsonCursor json) {
        String numeral = isInteger(json) || json.first() == 't' || json.first() == 'f' ? numeral(json, true) : "";
        return numeral.isEmpty() ? OptionalLong.empty() : OptionalLong.of(numeral.equals("0") ? 0 : 1);
    }

    /** The text that may spell the value as a number. A number may be written as a string. */
    private static String numeral(JsonCursor json, boolean takesTruth) {
        return switch (json.first()) {
            case '"' -> new String(JsonStrings.unescape(json.bytes, json.start, json.end), ISO_8859_1);
            case 't' -> takesTruth ? "1" : "";
            case 'f' -> takesTruth ? "0" : "";
            case 'n', '{', '[' -> "";
            default -> {
                String text = new String(json.bytes, json.start, json.end - json.start, ISO_8859_1);
                yield text.equals("-0") ? "0" : text;
            }
        };
    }

    private static OptionalDouble real(String numeral) {
        if (numeral.chars().allMatch(Character::isDigit)
                ? !numeral.isEmpty()
                : FLOAT.matcher(numeral).matches()) {
            return OptionalDouble.of(NumberInput.parseDouble(numeral, true));
        }
        return switch (numeral.toLowerCase(Locale.ROOT)) {
            case "inf", "+inf", "infinity", "+infinity" -> OptionalDouble.of(Double.POSITIVE_INFINITY);
            case "-inf", "-infinity" -> OptionalDouble.of(Double.NEGATIVE_INFINITY);
            case "nan", "+nan", "-nan" -> OptionalDouble.of(Double.NaN);
            default -> OptionalDouble.empty();
        };
    }

    /** A fraction is cut off. */
    private static OptionalLong integer(JsonCursor json, boolean takesTruth, boolean isSigned) {
        if (json.end - json.start <= SAFE_LENGTH && isInteger(json)) {
            long value = 0;
            for (int at = json.first() == '-' ? json.start + 1 : json.start; at < json.end; at++) {
                value = 10 * value + json.bytes[at] - '0';
            }
            return json.first() != '-'
                    ? OptionalLong.of(value)
                    : isSigned || value == 0 ? OptionalLong.of(-value) : OptionalLong.empty();
        }
        String numeral = numeral(json, takesTruth);
        BigInteger value;
        if (WHOLE.matcher(numeral).matches()) {
            value = new BigInteger(numeral);
        } else {
            double real = real(numeral).orElse(Double.NaN);
            if (!Double.isFinite(real) || (real < 0 && !isSigned)) {
                return OptionalLong.empty();
            }
            value = new BigDecimal(real).toBigInteger();
        }
        boolean fits = isSigned ? value.bitLength() < Long.SIZE : value.signum() >= 0 && value.bitLength() <= Long.SIZE;
        return fits ? OptionalLong.of(value.longValue()) : OptionalLong.empty();
    }
}
