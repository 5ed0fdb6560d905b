package dev.freshet.server.tcp;

import static dev.freshet.error.ErrorCode.BAD_QUERY_PARAMETER;
import static dev.freshet.error.ErrorCode.LIMIT_EXCEEDED;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.format.file.Texts;
import dev.freshet.server.serving.Service;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.Expr;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Quoting;
import java.io.ByteArrayInputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * A client's Query packet.
 *
 * @param settings include the query's parameters, each under its setting's name
 */
record QueryPacket(String id, Map<String, String> settings, boolean compressed, ByteArrayInputStream text) {
    private static final int MAX_SETTINGS = 10_000;
    private static final int CUSTOM = 0x02;
    private static final int STAGE_COMPLETE = 2;
    private static final int INITIAL_QUERY = 1;
    private static final int OVER_TCP = 1;
    private static final Pattern CLIENTS_OWN = Pattern.compile("output_format_(?!native_).*");

    /** Old clients send each setting in the binary form of its type. These are the ones that are not whole numbers. */
    private static final Pattern SENT_AS_TEXT =
            Pattern.compile(".*_(mode|ratio|format|method|delimiter|strictness|implementation|probability)"
                    + "|load_balancing|send_logs_level|totals_auto_threshold|format_schema");

    /** Reads what follows the packet's kind. */
    static QueryPacket read(PacketReader in, long revision) {
        String id = in.text("query_id", Service.MAX_ID_LENGTH);
        skipClientInfo(in, revision);
        Map<String, String> settings = new LinkedHashMap<>();
        readSettings(in, revision, "", settings);
        // The client prints the rows, so it alone follows these, and may use any that ClickHouse has.
        settings.keySet().removeIf(name -> CLIENTS_OWN.matcher(name).matches() && QuerySettings.GROUP.has(name));
        if (revision >= Revision.INTERSERVER_SECRET) {
            skipTexts(in, 1);
        }
        if (in.number() != STAGE_COMPLETE) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "A query that stops at an earlier stage, as a shard's does, is not supported");
        }
        boolean compressed = in.number() != 0;
        byte[] text = in.bytes("query", Texts.MAX_BYTES);
        if (revision >= Revision.PARAMETERS) {
            readSettings(in, revision, QuerySettings.PARAMETER, settings);
        }
        return new QueryPacket(
                id.isEmpty() ? UUID.randomUUID().toString() : id, settings, compressed, new ByteArrayInputStream(text));
    }

    /** The client describes itself, which nothing here relies on. */
    private static void skipClientInfo(PacketReader in, long revision) {
        int kind = in.oneByte();
        if (kind == 0) {
            return;
        }
        if (kind != INITIAL_QUERY) {
            throw new QueryException(NOT_IMPLEMENTED, "Queries that another server passes on are not supported");
        }
        skipTexts(in, 3); // The first user, query id and address.
        in.skip(revision >= Revision.QUERY_START_TIME ? Long.BYTES : 0);
        if (in.oneByte() != OVER_TCP) {
            throw new QueryException(NOT_IMPLEMENTED, "Queries that began on another interface are not supported");
        }
        skipTexts(in, 3); // The system's user, the host and the program.
        skipNumbers(in, 3); // Its version and revision.
        skipTexts(in, 1); // The quota's key.
        skipNumbers(in, revision >= Revision.DISTRIBUTED_DEPTH ? 2 : 1); // The depth, and the version's patch.
        if (revision >= Revision.TRACING && in.oneByte() != 0) {
            in.skip(3 * Long.BYTES); // The ids of the trace and the span.
            skipTexts(in, 1);
            in.skip(1);
        }
        skipNumbers(in, revision >= Revision.PARALLEL_REPLICAS ? 3 : 0);
    }

    private static void skipTexts(PacketReader in, int count) {
        for (int i = 0; i < count; i++) {
            in.bytes("client's description", PacketReader.MAX_NAME_BYTES);
        }
    }

    private static void skipNumbers(PacketReader in, int count) {
        for (int i = 0; i < count; i++) {
            in.number();
        }
    }

    private static void readSettings(PacketReader in, long revision, String prefix, Map<String, String> settings) {
        int bytesLeft = Texts.MAX_BYTES;
        for (int count = 0; count <= MAX_SETTINGS; count++) {
            String name = in.text("setting's name", Service.MAX_ID_LENGTH);
            if (name.isEmpty()) {
                return;
            }
            boolean isCustom = revision >= Revision.SETTINGS_AS_TEXT && (in.number() & CUSTOM) != 0;
            byte[] value = revision >= Revision.SETTINGS_AS_TEXT
                            || SENT_AS_TEXT.matcher(name).matches()
                    ? in.bytes("value of " + name, bytesLeft)
                    : Long.toString(in.number()).getBytes(UTF_8);
            bytesLeft -= value.length;
            String text = ByteStrings.of(value);
            settings.put(prefix + name, isCustom ? unquoted(name, text) : text);
        }
        throw new QueryException(
                LIMIT_EXCEEDED, "A query may have at most " + MAX_SETTINGS + " settings or parameters");
    }

    /** A custom value is a string in quotes, or a number after its type's name. */
    private static String unquoted(String name, String value) {
        if (!value.startsWith("'")) {
            return value.replaceFirst("^(U?Int64|Float64|Bool)_", "");
        }
        if (Parser.expression(value) instanceof Expr.Literal literal && literal.value() instanceof String text) {
            return text;
        }
        throw new QueryException(
                BAD_QUERY_PARAMETER, "The value of " + Quoting.backQuoted(name) + " is not one quoted string");
    }
}
