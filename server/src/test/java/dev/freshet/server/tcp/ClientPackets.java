package dev.freshet.server.tcp;

import dev.freshet.analyze.data.DataRequest;
import dev.freshet.block.Block;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.write.NativeWriter;
import dev.freshet.server.compression.FrameWriter;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Builds what a client of the newest revision sends. */
public final class ClientPackets {
    private final BinaryOutput out = new BinaryOutput();
    private final FrameWriter.Method compression;

    /** The compression may be null. */
    public ClientPackets(FrameWriter.Method compression) {
        this.compression = compression;
    }

    private ClientPackets texts(String... texts) {
        Stream.of(texts).forEach(out::string);
        return this;
    }

    ClientPackets numbers(long... numbers) {
        LongStream.of(numbers).forEach(out::varying);
        return this;
    }

    /** The Hello packet and its addendum. */
    public ClientPackets hello(String database, String user, String password) {
        return numbers(0).texts("test").numbers(1, 0, Revision.OWN).texts(database, user, password, "");
    }

    /** The settings are names and values in turn. Those that start with param_ are sent as parameters. */
    public ClientPackets query(String sql, String... settings) {
        numbers(1).texts("").numbers(1).texts("", "", "0.0.0.0:0");
        out.fixed(0, Long.BYTES);
        numbers(1)
                .texts("user", "host", "test")
                .numbers(1, 0, Revision.OWN)
                .texts("")
                .numbers(0, 0, 0, 0, 0, 0);
        settings(settings, false)
                .texts("")
                .numbers(2, compression == null ? 0 : 1)
                .texts(sql);
        return settings(settings, true);
    }

    private ClientPackets settings(String[] pairs, boolean areParameters) {
        for (int i = 0; i < pairs.length; i += 2) {
            if (pairs[i].startsWith("param_") == areParameters) {
                texts(pairs[i].replace("param_", ""))
                        .numbers(areParameters ? 2 : 1)
                        .texts(areParameters ? Quoting.string(pairs[i + 1]) : pairs[i + 1]);
            }
        }
        return texts("");
    }

    public ClientPackets data(String table, String structure, List<List<Object>> rows) {
        List<Field> columns = DataRequest.columns(structure);
        NativeWriter writer = new NativeWriter(Revision.OWN, block -> block(table, block));
        writer.start(columns);
        writer.write(Block.of(columns.stream().map(Field::type).toList(), rows));
        writer.finish();
        return this;
    }

    /** The empty block that ends the external tables, or an INSERT's rows. */
    public ClientPackets end() {
        BinaryOutput empty = new BinaryOutput();
        empty.fixed(0, 3);
        block("", empty);
        return this;
    }

    private void block(String table, BinaryOutput block) {
        numbers(2).texts(table);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        block.send(compression == null ? bytes : new FrameWriter(bytes, compression), true);
        out.append(bytes.toByteArray(), bytes.size());
    }

    public byte[] bytes() {
        return out.toArray();
    }

    /** Parses all that a client has sent as the server does, but runs nothing. */
    public static void parse(byte[] bytes) {
        PacketReader in = new PacketReader(new ByteArrayInputStream(bytes));
        in.kind();
        long revision = new Hello(in).revision;
        in.text("quota's key", PacketReader.MAX_NAME_BYTES);
        boolean compressed = false;
        while (in.peek() >= 0) {
            PacketReader.Kind kind = in.kind();
            if (kind == PacketReader.Kind.QUERY) {
                compressed = QueryPacket.read(in, revision).compressed();
            } else if (kind == PacketReader.Kind.DATA) {
                in.text("table's name", PacketReader.MAX_NAME_BYTES);
                in.block(revision, compressed, OutputStream.nullOutputStream());
            }
        }
    }
}
