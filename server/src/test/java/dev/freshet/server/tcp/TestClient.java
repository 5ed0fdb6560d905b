package dev.freshet.server.tcp;

import dev.freshet.Session;
import dev.freshet.server.compression.FrameWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** A connection that describes each packet from the server in a line of text. */
final class TestClient implements AutoCloseable {
    private final Socket socket;
    private final PacketReader in;
    private final FrameWriter.Method compression;
    private final Session reader;

    /** The session reads the blocks that arrive. */
    TestClient(Socket socket, FrameWriter.Method compression, Session reader) throws IOException {
        this.socket = socket;
        this.in = new PacketReader(socket.getInputStream());
        this.compression = compression;
        this.reader = reader;
    }

    void send(UnaryOperator<ClientPackets> packets) throws IOException {
        socket.getOutputStream()
                .write(packets.apply(new ClientPackets(compression)).bytes());
    }

    String login(String database, String user, String password) throws IOException {
        send(packets -> packets.hello(database, user, password));
        return next();
    }

    List<String> query(String sql, String... settings) throws IOException {
        send(packets -> packets.query(sql, settings).end());
        return untilEnd();
    }

    /** The packets up to an end or an error, without those that only report. */
    List<String> untilEnd() {
        List<String> packets = new ArrayList<>();
        String packet;
        do {
            packet = next();
            packets.add(packet);
        } while (!packet.matches("(?s)end|closed|error.*"));
        packets.removeIf(each -> each.matches("progress.*|profile|events|header"));
        return packets;
    }

    String next() {
        if (in.peek() < 0) {
            return "closed";
        }
        int kind = (int) in.number();
        return switch (kind) {
            case 0 -> hello();
            case 1, 7 -> block(kind == 1 ? "" : "totals ", compression != null);
            case 2 -> error();
            case 3 -> "progress " + numbers(6)[3];
            case 4 -> "pong";
            case 5 -> "end";
            case 6 -> numbers(6)[5] == 1 ? "profile" : "unfinished profile";
            case 10 -> block("log ", false);
            case 11 -> text() + text();
            case 14 -> block("", false).replace("header", "events");
            default -> throw new AssertionError("A packet of kind " + kind);
        };
    }

    private long[] numbers(int count) {
        return LongStream.range(0, count).map(i -> in.number()).toArray();
    }

    private String text() {
        return in.text("text", Integer.MAX_VALUE);
    }

    private String hello() {
        String name = text();
        long revision = numbers(3)[2];
        String zone = text();
        text();
        in.number();
        return name + " " + revision + " " + zone;
    }

    private String error() {
        in.skip(Integer.BYTES);
        String text = text() + text() + text();
        in.skip(1);
        return "error " + text;
    }

    private String block(String prefix, boolean compressed) {
        text();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        in.block(Revision.OWN, compressed, bytes);
        String rows = reader.execute(
                        "SELECT * FROM format(Native, unhex('" + HexFormat.of().formatHex(bytes.toByteArray()) + "'))")
                .toString();
        return rows.isEmpty() ? "header" : prefix + rows.strip();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
