package org.apache.hadoop.hive.llap.io.api;

/** Hive asks this class, which Spark does not ship, whether it runs inside an LLAP daemon. It does not. */
public final class LlapProxy {
  public static boolean isDaemon() {
    return false;
  }

  public static LlapIo getIo() {
    return null;
  }
}

interface LlapIo {}
