package dev.freshet.integration;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.MessageUtil;

/** A loopback relay to the broker that offers only the versions of the protocol from before topics had ids. */
final class OldBroker {
    private static final Map<ApiKeys, Integer> LAST_VERSIONS = Map.of(
            ApiKeys.METADATA,
            9,
            ApiKeys.FETCH,
            12,
            ApiKeys.PRODUCE,
            9,
            ApiKeys.OFFSET_COMMIT,
            8,
            ApiKeys.OFFSET_FETCH,
            7);

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final int target;

    OldBroker(int target) throws IOException {
        this.target = target;
        inBackground(listener, () -> {
            while (true) {
                Socket client = listener.accept();
                inBackground(client, () -> relay(client));
            }
        });
    }

    int target() {
        return target;
    }

    String address() {
        return Program.HOST + ":" + listener.getLocalPort();
    }

    /** Every connection starts by asking for the versions. */
    private void relay(Socket client) throws IOException {
        try (Socket broker = new Socket(InetAddress.getLoopbackAddress(), target)) {
            byte[] request = frame(client);
            send(broker, request);
            ByteBuffer answer = ByteBuffer.wrap(frame(broker));
            int correlation = answer.getInt();
            short version = ByteBuffer.wrap(request).getShort(2);
            ApiVersionsResponseData offer = new ApiVersionsResponseData(new ByteBufferAccessor(answer), version);
            offer.apiKeys().remove(offer.apiKeys().find(ApiKeys.DESCRIBE_TOPIC_PARTITIONS.id));
            LAST_VERSIONS.forEach((api, last) -> offer.apiKeys().find(api.id).setMaxVersion(last.shortValue()));
            ByteBuffer body = MessageUtil.toByteBufferAccessor(offer, version).buffer();
            send(
                    client,
                    ByteBuffer.allocate(4 + body.remaining())
                            .putInt(correlation)
                            .put(body)
                            .array());
            inBackground(client, () -> broker.getInputStream().transferTo(client.getOutputStream()));
            client.getInputStream().transferTo(broker.getOutputStream());
        }
    }

    private static byte[] frame(Socket socket) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        return in.readNBytes(in.readInt());
    }

    private static void send(Socket socket, byte[] frame) throws IOException {
        DataOutputStream out = new DataOutputStream(socket.getOutputStream());
        out.writeInt(frame.length);
        out.write(frame);
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void inBackground(java.io.Closeable socket, Work work) {
        Thread thread = new Thread(() -> {
            try (socket) {
                work.run();
            } catch (IOException closed) {
                // One side has hung up, and closing the socket tells the other.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
