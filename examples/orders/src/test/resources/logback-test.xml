<!-- A race test would log in each of its schedules. -->
<configuration>
  <root level="OFF"/>
</configuration>
