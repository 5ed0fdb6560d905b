package dev.freshet.context;

import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;

/** What clients are told of the process that they talk to. */
public final class Server {
    /** The release of ClickHouse that Freshet is compared with. Drivers choose their SQL by it. */
    public static final String VERSION = "26.7.2.1";

    public static final long REVISION = 54513;
    public static final String TIME_ZONE = "UTC";

    /** Looked up on first use, as that may ask a name server. */
    private static final class Host {
        private static final String NAME = lookUp();

        private static String lookUp() {
            try {
                return InetAddress.getLocalHost().getHostName();
            } catch (UnknownHostException unnamed) {
                return "localhost";
            }
        }
    }

    private static volatile long tcpPort;

    private Server() {}

    /** The port on which the process serves the native protocol, or 0. */
    public static long tcpPort() {
        return tcpPort;
    }

    public static void announceTcpPort(int port) {
        tcpPort = port;
    }

    public static String hostName() {
        return Host.NAME;
    }

    public static Duration uptime() {
        return Duration.ofMillis(ManagementFactory.getRuntimeMXBean().getUptime());
    }
}
