<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS, for a station and real robots. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>iort_udp</transport_id>
      <type>UDPv4</type>
      <!-- How many ROS processes are looked for on each static peer. The default is 4. -->
      <maxInitialPeersRange>32</maxInitialPeersRange>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="iort" is_default_profile="true">
    <rtps>
      <!-- No shared memory, which loses every message between two Unix users. -->
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports><transport_id>iort_udp</transport_id></userTransports>
      <builtin>
        <!-- A peer that drops out of range is not forgotten, so a restored link works at once. -->
        <discovery_config>
          <leaseDuration><sec>3600</sec></leaseDuration>
          <leaseAnnouncement><sec>1</sec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
