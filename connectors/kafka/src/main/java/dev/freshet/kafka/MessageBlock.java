package dev.freshet.kafka;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.read.message.MessageRows;
import dev.freshet.function.cast.EngineText;
import dev.freshet.kafka.client.KafkaReader.Message;
import dev.freshet.kafka.client.KafkaSettings;
import dev.freshet.kafka.client.KafkaSettings.ErrorMode;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Messages as rows with their virtual columns. A broken message is one row of defaults, with its error and its text. */
final class MessageBlock implements AutoCloseable {
    private static final Type TEXTS = new Type.Array(Types.STRING);
    private static final long LAST_MILLISECOND = (1L << 32) * 1000 - 1;

    /** The virtual columns as they are staged, with the times as numbers. */
    private static final List<Field> STAGED = KafkaTable.VIRTUAL.stream()
            .map(field -> Types.isMoment(field.type()) ? new Field(field.name(), Types.INT64.orNull()) : field)
            .toList();

    private final KafkaTable table;
    private final MessageRows rows;
    private final long skippedBytes;
    private long messages;
    private long broken;
    private @Nullable QueryException firstFailure;
    private @Nullable Plan finished;

    MessageBlock(KafkaTable table, Path file, Cancellation cancellation) {
        Settings settings = table.settings();
        this.table = table;
        skippedBytes = settings.get(KafkaSettings.SKIP_BYTES);
        rows = new MessageRows(
                settings.get(KafkaSettings.FORMAT),
                KafkaSettings.ofFormat(settings),
                table.fields(),
                STAGED,
                file,
                cancellation);
    }

    /** Fails on a broken message that the table's settings have no place for. An empty message has no rows. */
    void add(Message message) {
        messages++;
        byte[] value = message.value();
        if (value.length == 0) {
            return;
        }
        if (value.length < skippedBytes) {
            addBroken(
                    message,
                    new QueryException(INCORRECT_DATA, "The data is shorter than " + KafkaSettings.SKIP_BYTES.name()));
            return;
        }
        byte[] data = skippedBytes == 0 ? value : Arrays.copyOfRange(value, (int) skippedBytes, value.length);
        rows.add(data, virtualValues(message, null)).ifPresent(failure -> addBroken(message, failure));
    }

    private void addBroken(Message message, QueryException cause) {
        QueryException failure =
                cause.within("in the message at offset " + message.offset() + " of " + message.partition());
        if (table.errorMode() == ErrorMode.DEFAULT && broken == table.settings().get(KafkaSettings.SKIP_BROKEN)) {
            throw failure;
        }
        broken++;
        if (firstFailure == null) {
            firstFailure = failure;
        }
        rows.addDefaults(virtualValues(message, failure));
    }

    private static List<@Nullable String> virtualValues(Message message, @Nullable QueryException failure) {
        long time = message.timestamp();
        boolean isTime = time >= 0 && time <= LAST_MILLISECOND;
        return Arrays.<@Nullable String>asList(
                message.partition().topic(),
                message.key().length == 0 ? null : ByteStrings.of(message.key()),
                Long.toString(message.offset()),
                Integer.toString(message.partition().number()),
                isTime ? Long.toString(time / 1000) : null,
                isTime ? Long.toString(time) : null,
                headers(message, Map.Entry::getKey),
                headers(message, header -> ByteStrings.of(header.getValue())),
                failure == null ? null : failure.getMessage(),
                failure == null ? null : ByteStrings.of(message.value()));
    }

    private static @Nullable String headers(Message message, Function<Map.Entry<String, byte[]>, String> part) {
        return message.headers().isEmpty()
                ? null
                : EngineText.of(TEXTS, message.headers().stream().map(part).toList());
    }

    long messages() {
        return messages;
    }

    long brokenMessages() {
        return broken;
    }

    Optional<QueryException> firstFailure() {
        return Optional.ofNullable(firstFailure);
    }

    boolean hasRows() {
        return rows.size() > (table.errorMode() == ErrorMode.STREAM ? 0 : broken);
    }

    /** What the views get, with the columns of the table's scan. */
    Plan rows() {
        Plan all = all();
        Plan shown = broken == 0 || table.errorMode() == ErrorMode.STREAM ? all : withError(all, "empty");
        int width = table.fields().size() + table.virtualFields().size();
        return Plans.select(shown, all.columns().subList(0, width));
    }

    /** The virtual columns of the broken messages. */
    Plan brokenRows() {
        Plan all = all();
        return Plans.select(
                withError(all, "notEmpty"),
                all.columns().subList(table.fields().size(), all.columns().size()));
    }

    private static Plan withError(Plan all, String test) {
        return Plans.filter(
                all, Expressions.call(test, all.columns().get(all.columns().size() - 2)));
    }

    private Plan all() {
        if (finished == null) {
            Plan staged = rows.finish();
            int own = table.fields().size();
            Map<Column, Expression> outputs = Plans.identity(staged.columns().subList(0, own));
            for (int i = 0; i < STAGED.size(); i++) {
                Field field = KafkaTable.VIRTUAL.get(i);
                Column column = staged.columns().get(own + i);
                Expression value = field.type().base() instanceof Type.DateTime64
                        ? Expressions.call("fromUnixTimestamp64Milli", column)
                        : column;
                outputs.put(new Column(field.name(), field.type()), Expressions.cast(value, field.type()));
            }
            finished = Plans.project(staged, outputs);
        }
        return finished;
    }

    @Override
    public void close() {
        rows.close();
    }
}
