package dev.freshet.kafka;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.block.Block;
import dev.freshet.context.ResultSink;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.Formats;
import dev.freshet.format.read.message.MessageRows;
import dev.freshet.kafka.client.KafkaConnector;
import dev.freshet.kafka.client.KafkaSettings;
import dev.freshet.kafka.client.KafkaWriter;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends rows to a table's topic as one Kafka transaction. */
final class MessageProducer {
    private final KafkaWriter writer;
    private final String format;
    private final Settings formatSettings;
    private final List<Field> fields;
    private final long rowsPerMessage;
    private final boolean needsUtf8;

    /** As in ClickHouse, a String column named _key gives the messages' keys. It is -1 if there is none. */
    private final int keyColumn;

    private final ByteArrayOutputStream value = new ByteArrayOutputStream();
    private @Nullable ResultSink message;
    private @Nullable String key;
    private long rowsInMessage;
    private long rows;

    private MessageProducer(KafkaTable table, KafkaWriter writer) {
        this.writer = writer;
        format = table.settings().get(KafkaSettings.FORMAT);
        formatSettings = KafkaSettings.ofFormat(table.settings());
        fields = table.fields();
        needsUtf8 = !MessageRows.takesAnyBytes(format, formatSettings);
        rowsPerMessage = KafkaSettings.positive(table.settings(), KafkaSettings.ROWS_PER_MESSAGE);
        keyColumn = IntStream.range(0, fields.size())
                .filter(i -> fields.get(i).name().equals("_key")
                        && fields.get(i).type().base() == Types.STRING)
                .findFirst()
                .orElse(-1);
    }

    /** Returns the number of rows. They have the table's stored columns. */
    static long send(KafkaTable table, Write write, Plan rows) {
        if (table.topics().size() > 1) {
            table.definition().refuseIfQueue("has several topics, so it takes no INSERT");
        }
        Formats.output(table.settings().get(KafkaSettings.FORMAT));
        if (Plans.isEmpty(rows)) {
            return 0;
        }
        try (KafkaWriter writer = KafkaConnector.get(write.store())
                .writer(table.settings(), table.topics().get(0), write.cancellation())) {
            MessageProducer producer = new MessageProducer(table, writer);
            write.transaction()
                    .query(rows, block -> IntStream.range(0, block.size()).forEach(row -> producer.add(block, row)));
            producer.endMessage();
            writer.commit();
            return producer.rows;
        }
    }

    private void add(Block block, int row) {
        String own = keyColumn < 0 ? null : (String) block.get(row, keyColumn);
        if (rowsInMessage == rowsPerMessage || !Objects.equals(own, key)) {
            endMessage();
        }
        if (message == null) {
            key = own;
            message = Formats.writer(format, value, formatSettings);
            message.start(fields);
        }
        message.write(block.take(new int[] {row}));
        rowsInMessage++;
        rows++;
    }

    private void endMessage() {
        if (message != null) {
            message.finish();
            byte[] bytes = value.toByteArray();
            if (needsUtf8 && !ByteStrings.isText(ByteStrings.of(bytes))) {
                throw new QueryException(
                        INCORRECT_DATA,
                        "A message would not be UTF-8, so the table could not read it back. Give the table the setting input_format_encoding = 'binary'");
            }
            writer.send(key == null ? null : ByteStrings.bytes(key), bytes);
            value.reset();
            message = null;
            rowsInMessage = 0;
        }
    }
}
