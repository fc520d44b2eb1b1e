<archive xmlns="http://rs.tdwg.org/dwc/text/">
  <core encoding="UTF-8" fieldsTerminatedBy="\t" fieldsEnclosedBy="" ignoreHeaderLines="1"
        rowType="http://rs.tdwg.org/dwc/terms/Occurrence">
    <files><location>occurrence.txt</location></files>
    <id index="0"/>
    <field index="1" term="http://rs.tdwg.org/dwc/terms/collectionCode"/>
    <field index="2" term="http://rs.tdwg.org/dwc/terms/catalogNumber"/>
    <field index="3" term="http://rs.tdwg.org/dwc/terms/associatedOccurrences"/>
    <field term="http://rs.tdwg.org/dwc/terms/institutionCode" default="EXH"/>
  </core>
</archive>
