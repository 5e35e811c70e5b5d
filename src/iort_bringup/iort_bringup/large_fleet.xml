<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS: its own 0.5 MB of shared memory drops parts of a large observation, and resends them late. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>roomy</transport_id>
      <type>SHM</type>
      <segment_size>6000000</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="iort" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>roomy</transport_id></userTransports>
    </rtps>
  </participant>
</profiles>
